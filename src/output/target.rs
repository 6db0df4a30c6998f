//! `FrameTarget`: where frames are written. `FrameTarget::parse` infers it from the path that the user gave.

use super::error::OutputError;
use super::film::FilmFormat;
use super::paths::is_same_file;
use crate::base::files::{FileKind, Files, extension_of};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FrameTarget {
    /// One file for each frame: `prefix`, the frame's number in at least `digits` digits, `suffix`.
    Sequence {
        folder: PathBuf,
        prefix: String,
        digits: usize,
        suffix: String,
    },
    /// One file, which holds the last frame.
    Last(PathBuf),
    Film(PathBuf, FilmFormat),
    /// One glTF file, which holds the motion of the volumes and no pictures of them.
    Animation(PathBuf),
}

/// The extensions that clearly name a file, but not one that frames can be written to: models, films, pages, pictures,
/// and data. A path with any other extension, such as `take.2` or `scene.final`, is taken for a folder.
const OTHER_FORMATS: [&str; 5] = [
    "3dm 3ds 3mf abc blend bvh c4d dae dxf fbx gltf iges lwo mdd obj pc2 ply stl stp usd usda usdc usdz vdb vrml \
     vtk vtu wrl x3d",
    "3g2 3gp apng asf avi flv h264 h265 hevc m2ts m2v m4v mjpeg mjpg mkv mng mpeg mpg mts mxf ogg ogv qt swf vob \
     wmv y4m",
    "doc docx eps epub htm html mhtml odp odt pdf ppt pptx svg svgz tex xhtml",
    "avif bmp dds dpx hdr heic heif ico jp2 jxl pbm pgm pnm ppm psd qoi tga tif tiff webp",
    "csv json lottie mp3 npy npz rhai tsv txt wav xls xlsx zip",
];

const FRAME_EXTENSIONS: [&str; 4] = ["png", "jpg", "jpeg", "exr"];

impl FrameTarget {
    pub fn parse(files: &dyn Files, path: &Path) -> Result<Self, OutputError> {
        let name = path.file_name().map(|name| name.to_string_lossy()).unwrap_or_default();
        let extension = extension_of(path);
        let is_folder =
            files.kind(path) == Some(FileKind::Folder) || path.to_string_lossy().ends_with(std::path::is_separator);
        if path.as_os_str().is_empty() {
            return Err(OutputError::rejected(Path::new("frames"), "the path is empty"));
        }
        let films =
            [("gif", FilmFormat::Gif), ("mp4", FilmFormat::Mp4), ("webm", FilmFormat::WebM), ("mov", FilmFormat::Mov)];
        if let Some((_, format)) = films.into_iter().find(|(ending, _)| !is_folder && *ending == extension) {
            return Ok(Self::Film(path.into(), format));
        }
        if extension == "glb" && !is_folder {
            return Ok(Self::Animation(path.into()));
        }
        let is_other_format = OTHER_FORMATS.iter().flat_map(|list| list.split(' ')).any(|other| other == extension);
        let is_picture = FRAME_EXTENSIONS.contains(&extension.as_str());
        if is_folder || (!is_picture && !name.contains('#') && !is_other_format) {
            return Ok(Self::Sequence {
                folder: path.into(),
                prefix: "frame_".into(),
                digits: 5,
                suffix: ".png".into(),
            });
        }
        if !is_picture {
            return Err(OutputError::rejected(
                path,
                "frames go to a folder, a pattern such as shot_####.png or one file in .png, .jpg or .exr, or a \
                 .gif, .mp4, .webm or .mov film, or a .glb animation; for a folder of this name, end it with /",
            ));
        }
        let Some((before, suffix)) = name.rsplit_once('#') else { return Ok(Self::Last(path.into())) };
        let prefix = before.trim_end_matches('#');
        let folder = path.parent().unwrap_or(Path::new("")).into();
        Ok(Self::Sequence {
            folder,
            prefix: prefix.into(),
            digits: before.len() - prefix.len() + 1,
            suffix: suffix.into(),
        })
    }

    pub fn path_of(&self, number: u64) -> PathBuf {
        match self {
            Self::Sequence { folder, prefix, digits, suffix } => {
                folder.join(format!("{prefix}{number:0digits$}{suffix}"))
            }
            Self::Last(path) | Self::Film(path, _) | Self::Animation(path) => path.clone(),
        }
    }

    /// Returns the number of the frame that a sequence would give this file name.
    fn number_of(&self, name: &OsStr) -> Option<u64> {
        let Self::Sequence { prefix, suffix, .. } = self else { return None };
        let number = name.to_str()?.strip_prefix(prefix)?.strip_suffix(suffix)?.parse().ok()?;
        (self.path_of(number).file_name()? == name).then_some(number)
    }

    /// Lists the numbers of the frames on the disk, from `first` on, in ascending order.
    pub fn numbers_from(&self, files: &dyn Files, first: u64) -> Vec<u64> {
        let Self::Sequence { folder, .. } = self else { return Vec::new() };
        let mut numbers: Vec<u64> = files.list(folder).iter().filter_map(|name| self.number_of(name)).collect();
        numbers.retain(|&number| number >= first);
        numbers.sort_unstable();
        numbers
    }

    /// Whether the two would write the same file, however their paths are spelt.
    pub fn overlaps(&self, files: &dyn Files, other: &Self) -> bool {
        self.writes(files, &other.path_of(0)) || other.writes(files, &self.path_of(0))
    }

    fn writes(&self, files: &dyn Files, file: &Path) -> bool {
        let number = file.file_name().and_then(|name| self.number_of(name));
        is_same_file(files, &self.path_of(number.unwrap_or(0)), file)
    }

    pub(super) fn prepare(&self, files: &dyn Files) -> Result<(), OutputError> {
        let first = self.path_of(0);
        probe_write(files, &first, if let Self::Sequence { folder, .. } = self { folder } else { &first })
    }
}

/// Creates the folder of a file and tries to write there, so that a bad path is found before any time is spent.
pub fn check_writable(files: &dyn Files, file: &Path) -> Result<(), OutputError> {
    if files.kind(file) == Some(FileKind::Folder) {
        Err(OutputError::rejected(file, "it is a folder"))
    } else {
        probe_write(files, file, file)
    }
}

/// Tests whether `file` can be written. An error names `reported_path`.
fn probe_write(files: &dyn Files, file: &Path, reported_path: &Path) -> Result<(), OutputError> {
    files.probe_write(file).map_err(|error| match error.kind() {
        std::io::ErrorKind::AlreadyExists => OutputError::rejected(reported_path, "a file is in the way of the folder"),
        _ => OutputError::io(reported_path)(error),
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::files::NoFiles;

    #[test]
    fn the_path_decides_the_names_of_the_frames() {
        let path = |given: &str| FrameTarget::parse(&NoFiles, Path::new(given)).map(|target| target.path_of(12)).ok();
        assert_eq!(path("take.2"), Some("take.2/frame_00012.png".into()));
        assert_eq!(path("a#b/shot_####_x.PNG"), Some("a#b/shot_0012_x.PNG".into()));
        assert_eq!(path("#.png"), Some("12.png".into()));
        assert_eq!(path("last.png"), Some("last.png".into()));
        assert_eq!(path("shot_###.exr"), Some("shot_012.exr".into()));
        assert_eq!(path("shot_###.bmp"), None);
    }
}
