//! The banded, vectorised sweep must give exactly what a plain loop over all pixels gives.

use super::kernel::flush;
use super::*;
use crate::base::interrupt::Interrupt;
use crate::base::math::Decay;

const DT: f64 = 1.0 / 60.0;

/// Steps one frame with the default spring and damping, a pixel at a time. Returns the acceleration over that frame.
fn plain_frame(u: &mut [f32], v: &mut [f32], image: &Image, substeps: u32) -> Vec<f32> {
    let (size, border, flushes) = (image.size(), image.border, image.springs.unflushed_steps == 0);
    let before = v.to_vec();
    let step = DT / f64::from(substeps);
    let half = Decay::new(1.0, 0.5 * step);
    let (width, height) = (size.width as isize, size.height as isize);
    for stage in 0..=substeps {
        let (keep, gain) = (half.keep as f32, half.gain as f32);
        let (keep, gain) = if stage % substeps == 0 { (keep, gain) } else { (keep * keep, gain * (1.0 + keep)) };
        let at = |x: isize, y: isize| match border {
            Border::Free => u[(y.clamp(0, height - 1) * width + x.clamp(0, width - 1)) as usize],
            Border::Wrap => u[(y.rem_euclid(height) * width + x.rem_euclid(width)) as usize],
            Border::Fixed if (0..width).contains(&x) && (0..height).contains(&y) => u[(y * width + x) as usize],
            Border::Fixed => 0.0,
        };
        for (pixel, v) in v.iter_mut().enumerate() {
            let (x, y) = (pixel as isize % width, pixel as isize / width);
            let laplacian = (at(x, y - 1) + at(x, y + 1)) + (at(x - 1, y) + at(x + 1, y)) - 4.0 * at(x, y);
            *v = (*v * keep - at(x, y) * (10.0 * gain)) + laplacian * (image.springs.tension as f32 * gain);
        }
        if stage < substeps {
            u.iter_mut().zip(&*v).for_each(|(u, v)| *u += v * step as f32);
        }
        if flushes && (stage == substeps || stage % 8 == 7) {
            u.iter_mut().chain(&mut *v).for_each(|value| *value = flush(*value));
        }
    }
    v.iter().zip(before).map(|(after, before)| (after - before) * (1.0 / DT) as f32).collect()
}

#[test]
fn the_sweep_equals_a_plain_loop_bit_for_bit() {
    let sizes = [(1, 1), (2, 5), (37, 1), (420, 300)];
    for ((width, height), border) in
        sizes.into_iter().flat_map(|s| [Border::Free, Border::Fixed, Border::Wrap].map(|b| (s, b)))
    {
        for (substeps, threads, tension) in [(2, 1, 3600.0), (3, 4, 3600.0), (11, 3, 3600.0), (2, 1, 0.0), (9, 3, 0.0)]
        {
            let size = Size { width, height };
            let mut image = Image::new(&Picture::filled(size, Color::grey(0.0)));
            image.set_dynamic(Channels::Color);
            (image.border, image.springs.tension) = (border, tension);
            let (mut u, mut v) = (vec![0.0; size.pixels()], vec![0.0; size.pixels()]);
            for location in [[0.0, 0.0], [0.6 * width as f64, 0.3 * height as f64]] {
                let pixel = size.pixel_at(location).unwrap();
                image.write(Layer::Color, Area::Pixel(pixel), &Picture::filled(size, Color::grey(0.75)));
                u[pixel.0] = 0.75;
            }
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            let mut plain_acc = Vec::new();
            for frame in 0..40 {
                // A read of the speed forces a kick that was put off, and must change nothing.
                if frame == 7 {
                    assert_eq!(image.read(Layer::Velocity).rgb[0].at(0), v[0]);
                }
                pool.install(|| image.step(DT, substeps, &Interrupt::default())).unwrap();
                plain_acc = plain_frame(&mut u, &mut v, &image, substeps);
            }
            let [color, velocity, acc] =
                [Layer::Color, Layer::Velocity, Layer::Acc].map(|layer| image.read(layer).rgb[0].clone());
            // The acceleration may come from running the frame backward, which rounds differently.
            let rounding = 1e-5 * plain_acc.iter().fold(10.0, |max: f32, acc| max.max(acc.abs()));
            for pixel in 0..size.pixels() {
                let location =
                    format_args!("pixel {pixel} of {size:?}, {border:?}, {substeps} substeps, tension {tension}");
                assert_eq!([color.at(pixel), velocity.at(pixel)], [u[pixel], v[pixel]], "{location}");
                assert!((acc.at(pixel) - plain_acc[pixel]).abs() < rounding, "{location}");
            }
        }
    }
}

#[test]
fn a_ripple_that_has_died_away_frees_its_planes() {
    let size = Size { width: 40, height: 40 };
    let mut image = Image::new(&Picture::filled(size, Color::grey(0.5)));
    image.set_dynamic(Channels::All);
    (image.springs.stiffness, image.springs.damping) = (100.0, 20.0);
    image.write(
        Layer::Color,
        Area::Pixel(size.pixel_at([9.0, 9.0]).unwrap()),
        &Picture::filled(size, Color::grey(1.0)),
    );
    (0..400).for_each(|_| image.step(DT, 2, &Interrupt::default()).unwrap());
    assert!(image.channels.iter().all(|channel| channel.displacement.is_zero() && channel.velocity.is_zero()));
}
