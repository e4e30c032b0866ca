//! The floor for merging: reads each version 015 profile in a folder and only inflates it, on one core, with the
//! library that the crate itself uses.

use std::error::Error;

use flate2::{Decompress, FlushDecompress};

fn main() -> Result<(), Box<dyn Error>> {
    let folder = std::env::args_os().nth(1).ok_or("usage: inflate_only FOLDER")?;
    let (mut inflater, mut buffer, mut total) = (Decompress::new(true), vec![0; 1_500_000], 0);
    for entry in std::fs::read_dir(folder)? {
        let file = std::fs::read(entry?.path())?;
        let word = |index: usize| u32::from_le_bytes(file.as_chunks().0[index]) as usize;
        for row in (0..word(2)).map(|section| 3 + 4 * section).filter(|&row| word(row + 3) != 0) {
            inflater.reset(true);
            inflater.decompress(&file[word(row + 1)..][..word(row + 2)], &mut buffer, FlushDecompress::Finish)?;
            total += inflater.total_out();
        }
    }
    println!("{total} bytes");
    Ok(())
}
