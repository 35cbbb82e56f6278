//! Packs the emoji sequences, which ICU4X lacks, into one string. Linking the `emojis` crate itself would add its
//! names and thousands of pointers to relocate at every start.

fn main() -> std::io::Result<()> {
    let mut sequences = Vec::new();
    for emoji in emojis::iter() {
        match emoji.skin_tones() {
            Some(tones) => sequences.extend(tones.map(emojis::Emoji::as_str)),
            None => sequences.push(emoji.as_str()),
        }
    }
    println!("cargo::rerun-if-changed=build.rs");
    let directory = std::env::var_os("OUT_DIR").expect("cargo sets OUT_DIR");
    std::fs::write(std::path::Path::new(&directory).join("emoji.txt"), sequences.join("\n"))
}
