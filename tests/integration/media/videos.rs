//! Films that are read through ffmpeg.

use super::{cut, ffmpeg, spoil};
use crate::common::Scratch;

/// 120 frames, in each of which seven stripes spell its number in binary.
const NUMBERED: &str =
    "-f lavfi -i color=s=112x32:r=30:d=4,geq=lum=40+180*mod(floor(N/pow(2\\,floor(X/16)))\\,2):cb=128:cr=128";
const NUMBER_AT: &str = "fn number_at(clip, t) {
    let im = image(picture(clip, t));
    let n = 0;
    for bit in 0..7 { if (color pixel(16 * bit + 8, 16) image(im)).g > 0.5 { n += 1 << bit; } }
    remove(im);
    n
}";

/// Checks that frame n shows from `start(n)` on: in order, backward, and when it is the first to be asked for.
#[track_caller]
fn assert_exact(scratch: &Scratch, name: &str, start: &str) {
    let code = format!(
        r#"{NUMBER_AT} fn start(n) {{ {start} }}
        fn check(clip, t, n) {{ let found = number_at(clip, t); assert(found == n, `{name} at ${{t}} s: ${{found}}, not ${{n}}`); }}
        let clip = film({name:?});
        for n in 0..120 {{ check(clip, start(n), n); if n < 119 {{ check(clip, start(n + 1) - 0.002, n); }} }}
        check(clip, clip.duration, 0);
        let clip = film({name:?});
        for n in 0..120 {{ check(clip, start(119 - n), 119 - n); }}
        for n in [1, 23, 24, 25, 47, 71, 119] {{ check(film({name:?}), start(n), n); }}"#
    );
    scratch.eval(&code, &[]).succeeds();
}

#[test]
#[ignore = "needs ffmpeg"]
fn seeking_is_exact_in_every_container() {
    let scratch = Scratch::default();
    let h264 = "-c:v libx264 -g 24 -bf 3 -sc_threshold 0 -b_strategy 0";
    for (name, options) in [
        ("a.mp4", h264),
        ("open.mp4", &format!("{h264} -x264-params open-gop=1")),
        ("late.mkv", &format!("{h264} -output_ts_offset 7.3")),
        ("a.ts", h264),
        ("a.avi", h264),
        ("a.h264", h264),
        ("hevc.mov", "-c:v libx265 -g 24 -x265-params log-level=none"),
        ("a.webm", "-c:v libvpx -g 24 -auto-alt-ref 1"),
        ("a.mpg", "-c:v mpeg2video -g 12 -bf 2"),
    ] {
        ffmpeg(&scratch, &format!("{NUMBERED} {options} {name}"));
        assert_exact(&scratch, name, "n / 30.0");
        let facts = format!("let f = film({name:?}); print([f.width, f.height, f.duration, f.fps]);");
        assert_eq!(scratch.eval(&facts, &[]).succeeds(), "[112, 32, 4.0, 30.0]\n", "{name}");
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn seeking_is_exact_at_a_variable_frame_rate() {
    let scratch = Scratch::default();
    for name in ["a.mp4", "a.mkv"] {
        let uneven = "-vf settb=1/1000,setpts=10*N+N*N -fps_mode passthrough -enc_time_base 1/1000";
        ffmpeg(&scratch, &format!("{NUMBERED} {uneven} -c:v libx264 -g 24 {name}"));
        assert_exact(&scratch, name, "(10 * n + n * n) / 1000.0");
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_film_that_was_trimmed_between_key_frames_starts_where_it_was_trimmed() {
    let scratch = Scratch::default();
    ffmpeg(&scratch, &format!("{NUMBERED} -c:v libx264 -g 24 whole.mp4"));
    ffmpeg(&scratch, "-ss 1 -i whole.mp4 -c copy a.mp4");
    let code = r#"for n in [0, 5, 18, 50, 89] { assert(number_at(film("a.mp4"), n / 30.0) == 30 + n, `${n}`); }"#;
    scratch.eval(&format!("{NUMBER_AT} {code}"), &[]).succeeds();
}

#[test]
#[ignore = "needs ffmpeg"]
fn from_and_every_give_the_frames_of_a_whole_run() {
    let scratch = Scratch::default();
    ffmpeg(&scratch, "-f lavfi -i testsrc2=s=64x48:r=25:d=1 -c:v libx264 -g 10 a.mp4");
    let scene =
        r#"let clip = film("a.mp4"); let im = image(64, 48); fn F2() { picture image(im) = picture(clip); } run(90);"#;
    scratch.eval(scene, &["--out", "whole", "--quiet"]).succeeds();
    scratch.eval(scene, &["--out", "part", "--from", "31", "--every", "7", "--threads", "1", "--quiet"]).succeeds();
    assert_eq!(scratch.names_in("part").len(), 9);
    for name in scratch.names_in("part") {
        assert!(scratch.picture(&format!("part/{name}")) == scratch.picture(&format!("whole/{name}")), "{name}");
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn colours_come_back_under_every_matrix_range_and_depth() {
    let scratch = Scratch::default();
    scratch.eval(r#"save(image(33, 17, rgba(0.8, 0.2, 0.4, 0.6)), "a.png")"#, &[]).succeeds();
    for (matrix, space, range, format, alpha) in [
        ("bt709", "bt709", "tv", "yuv420p -c:v ffv1", 1.0),
        ("bt601", "unknown", "tv", "yuv422p -c:v ffv1", 1.0),
        ("bt709", "bt709", "pc", "yuv420p -c:v ffv1", 1.0),
        ("bt601", "bt470bg", "pc", "yuvj444p -c:v mjpeg -q:v 1", 1.0),
        ("bt2020", "bt2020nc", "tv", "yuv420p10le -c:v ffv1", 1.0),
        ("bt709", "bt709", "tv", "yuv411p -c:v ffv1", 1.0),
        ("bt709", "bt709", "tv", "yuva444p16le -c:v ffv1", 0.6),
        ("bt709", "bt709", "tv", "yuva420p -c:v libvpx-vp9 -lossless 1", 0.6),
        ("bt709", "rgb", "pc", "rgba -c:v png", 0.6),
    ] {
        let conversion =
            format!("-vf scale=out_color_matrix={matrix}:out_range={range}:flags=accurate_rnd+full_chroma_inp");
        ffmpeg(
            &scratch,
            &format!("-i a.png {conversion} -colorspace {space} -color_range {range} -pix_fmt {format} a.mkv"),
        );
        let code = format!(
            r#"let p = picture(film("a.mkv"), 0);
            for c in [p.min, p.max] {{ for off in [c.r - 0.8, c.g - 0.2, c.b - 0.4, c.a - {alpha:?}] {{ assert(abs(off) < 0.01, `{format}: ${{c}}`); }} }}"#
        );
        scratch.eval(&code, &[]).succeeds();
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_film_is_shown_upright_and_with_square_pixels() {
    let scratch = Scratch::default();
    ffmpeg(&scratch, "-f lavfi -i testsrc2=s=64x48:d=0.1 -vf setsar=2 -c:v libx264 wide.mp4");
    // The track's matrix is set by hand, since the option for it differs between versions of ffmpeg.
    let mut bytes = std::fs::read(scratch.path("wide.mp4")).unwrap();
    let matrix = bytes.windows(4).rposition(|kind| kind == b"tkhd").unwrap() + 44;
    let clockwise = [0, 1 << 16, 0, -1 << 16, 0].map(i32::to_be_bytes);
    bytes[matrix..][..20].copy_from_slice(clockwise.as_flattened());
    scratch.write("turned.mp4", bytes);
    let code = r#"let wide = image(picture(film("wide.mp4"), 0)); let turned = picture(film("turned.mp4"), 0);
        assert(wide.dim == [128, 48] && turned.dim == [48, 128]);
        let off = turned - picture(48, 128, |x, y| color pixel(y, 47 - x) image(wide));
        assert((off * off).mean.g < 1e-3);"#;
    scratch.eval(code, &[]).succeeds();
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_cut_or_damaged_video_is_an_error_that_names_it() {
    let scratch = Scratch::default();
    let play = |name: &str| {
        let code = format!("let clip = film({name:?}); for n in 0..50 {{ picture(clip, n / 25.0); }}");
        scratch.eval(&code, &[]).ends_with(1, &format!("cannot read {name}: it is damaged"));
    };
    for (name, options) in [("a.mp4", ""), ("fast.mp4", "-movflags +faststart"), ("a.mkv", ""), ("a.avi", "")] {
        ffmpeg(&scratch, &format!("-f lavfi -i testsrc2=s=96x64:d=2 -c:v libx264 {options} {name}"));
        play(&cut(&scratch, name));
    }
    play(&spoil(&scratch, "a.mp4"));
    scratch.write("list.mp4", "ffconcat version 1.0\nfile a.mp4\n");
    play("list.mp4");
    ffmpeg(&scratch, "-f lavfi -i sine=d=0.1 a.m4a");
    scratch.eval(r#"film("a.m4a")"#, &[]).ends_with(1, "cannot read a.m4a: it holds no video");
}

#[cfg(unix)]
#[test]
#[ignore = "needs ffmpeg"]
fn any_name_is_the_name_of_a_file() {
    let scratch = Scratch::default();
    ffmpeg(&scratch, &format!("{NUMBERED} a.mp4"));
    for name in ["-i.mp4", "-", "pipe:0", "concat:b|c", "a %d [x];'é'.mp4"] {
        std::fs::copy(scratch.path("a.mp4"), scratch.path(name)).unwrap();
        scratch.eval(&format!("{NUMBER_AT} assert(number_at(film({name:?}), 1) == 30);"), &[]).succeeds();
    }
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs ffmpeg"]
fn no_ffmpeg_outlives_simrun() {
    let scratch = Scratch::default();
    ffmpeg(&scratch, "-f lavfi -i testsrc2=s=320x240:d=2 a.mp4");
    let unstoppable = "let s = \"\"; s.pad(1 << 24, 'x'); let a = []; a.pad(1 << 20, s); a.sort();";
    for (ending, limit, status) in [("", "100", 0), ("throw 1;", "100", 1), ("loop {}", "2", 1), (unstoppable, "2", 1)]
    {
        let code = format!("let clip = film(\"a.mp4\"); fn F2() {{ picture(clip); }} run(1); {ending}");
        scratch.eval(&code, &["--max-seconds", limit]).ends_with(status, "");
        let works_here =
            |process: &std::path::PathBuf| process.join("cwd").read_link().is_ok_and(|it| it == scratch.root());
        assert_eq!(crate::common::entries("/proc".as_ref()).into_iter().find(works_here), None, "{ending}");
    }
}
