//! Where frames go, as read from the path that the user gave.

use super::film::Format;
use super::{OutputError, extension_of};
use std::path::{Path, PathBuf};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Target {
    /// One file for each frame: `prefix`, the frame's number in at least `digits` digits, `suffix`.
    Sequence {
        folder: PathBuf,
        prefix: String,
        digits: usize,
        suffix: String,
    },
    /// One file, which holds the last frame.
    Last(PathBuf),
    Film(PathBuf, Format),
}

/// Endings that ask for a file which frames cannot be written as. Any other name is a folder's.
const OTHER_FORMATS: [&str; 13] =
    ["mov", "avi", "mkv", "jpg", "jpeg", "webp", "bmp", "tif", "tiff", "tga", "exr", "csv", "rhai"];

impl Target {
    pub fn parse(path: &Path) -> Result<Self, OutputError> {
        let name = path.file_name().map(|name| name.to_string_lossy()).unwrap_or_default();
        let extension = extension_of(path);
        let is_folder = path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator);
        if path.as_os_str().is_empty() {
            return Err(OutputError::refused(Path::new("frames"), "the path is empty"));
        }
        let films = [("gif", Format::Gif), ("mp4", Format::Mp4), ("webm", Format::WebM)];
        if let Some((_, format)) = films.into_iter().find(|(ending, _)| !is_folder && *ending == extension) {
            return Ok(Self::Film(path.into(), format));
        }
        if is_folder || (extension != "png" && !name.contains('#') && !OTHER_FORMATS.contains(&extension.as_str())) {
            return Ok(Self::Sequence {
                folder: path.into(),
                prefix: "frame_".into(),
                digits: 5,
                suffix: ".png".into(),
            });
        }
        if extension != "png" {
            return Err(OutputError::refused(
                path,
                "frames go to a folder, a pattern such as shot_####.png, one .png file, or a .gif, .mp4 or .webm film",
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
            Self::Last(path) | Self::Film(path, _) => path.clone(),
        }
    }

    /// In ascending order, the numbers from `first` on of the frames that are on the disk.
    pub fn numbers_from(&self, first: u64) -> Vec<u64> {
        let Self::Sequence { folder, prefix, suffix, .. } = self else { return Vec::new() };
        let number_of = |entry: std::fs::DirEntry| {
            let number = entry.file_name().to_str()?.strip_prefix(prefix)?.strip_suffix(suffix)?.parse().ok()?;
            (number >= first && self.path_of(number).file_name()? == entry.file_name()).then_some(number)
        };
        let mut numbers: Vec<u64> =
            folder.join(".").read_dir().into_iter().flatten().flatten().filter_map(number_of).collect();
        numbers.sort_unstable();
        numbers
    }

    pub(super) fn prepare(&self) -> Result<(), OutputError> {
        let first = self.path_of(0);
        try_beside(&first, if let Self::Sequence { folder, .. } = self { folder } else { &first })
    }
}

/// Makes the folder of a file and tries it, so that a bad place is found before any time is spent.
pub fn try_place(file: &Path) -> Result<(), OutputError> {
    if file.is_dir() { Err(OutputError::refused(file, "it is a folder")) } else { try_beside(file, file) }
}

/// An error names `place`.
fn try_beside(file: &Path, place: &Path) -> Result<(), OutputError> {
    let tried = super::partial::Partial::new(file).and_then(|probe| std::fs::write(&probe.path, [0]));
    tried.map_err(|error| match error.kind() {
        std::io::ErrorKind::AlreadyExists => OutputError::refused(place, "a file is in the way of the folder"),
        _ => OutputError::io(place)(error),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_path_decides_the_names_of_the_frames() {
        let path = |given: &str| Target::parse(Path::new(given)).map(|target| target.path_of(12)).ok();
        assert_eq!(path("take.2"), Some("take.2/frame_00012.png".into()));
        assert_eq!(path("a#b/shot_####_x.PNG"), Some("a#b/shot_0012_x.PNG".into()));
        assert_eq!(path("#.png"), Some("12.png".into()));
        assert_eq!(path("last.png"), Some("last.png".into()));
        assert_eq!(path("shot_###.jpg"), None);
    }
}
