//! The pixel format in which desktops give their screens.

/// Four pixels at a time, as whole words.
pub fn bgrx_to_rgb(bgrx: &[u8], rgb: &mut [u8]) {
    let turned = |pixel: &[u8; 4]| u32::from_be_bytes(*pixel) >> 8;
    let ((fours, rest), (to_fours, to_rest)) = (bgrx.as_chunks::<4>().0.as_chunks::<4>(), rgb.as_chunks_mut::<12>());
    for (four, to) in fours.iter().zip(to_fours) {
        let [a, b, c, d] = four.each_ref().map(|pixel| u128::from(turned(pixel)));
        to.copy_from_slice(&(a | b << 24 | c << 48 | d << 72).to_le_bytes()[..12]);
    }
    for (pixel, to) in rest.iter().zip(to_rest.chunks_exact_mut(3)) {
        to.copy_from_slice(&turned(pixel).to_le_bytes()[..3]);
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_row_of_any_length_is_turned_to_rgb() {
        for length in 0..10 {
            let bgrx: Vec<u8> = (0..4 * length).collect();
            let mut rgb = vec![0; bgrx.len() / 4 * 3];
            super::bgrx_to_rgb(&bgrx, &mut rgb);
            assert_eq!(rgb, bgrx.chunks(4).flat_map(|pixel| [pixel[2], pixel[1], pixel[0]]).collect::<Vec<_>>());
        }
    }
}
