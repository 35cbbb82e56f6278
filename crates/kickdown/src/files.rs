//! Loading modules from files.

use crate::{ModuleKind, ModuleLoader};
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use std::path::Path;

const ESCAPED_IN_URL: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'"')
    .add(b'#')
    .add(b'%')
    .add(b'<')
    .add(b'>')
    .add(b'?')
    .add(b'\\')
    .add(b'`')
    .add(b'{')
    .add(b'}');

/// Takes a specifier that starts with `./` or `../` as a path from the importer's folder. A module's name is its
/// canonical path. Scripts can then import any file that the process can read.
#[derive(Clone, Copy, Debug, Default)]
pub struct FileLoader;

impl ModuleLoader for FileLoader {
    fn resolve(&self, specifier: &str, importer: &str) -> Result<String, String> {
        if !specifier.starts_with("./") && !specifier.starts_with("../") {
            return Err("only paths that start with ./ or ../ can be imported".into());
        }
        let path = Path::new(importer).with_file_name(specifier).canonicalize().map_err(|error| error.to_string())?;
        path.into_os_string().into_string().map_err(|_| "its path is not UTF-8".into())
    }

    fn load(&self, name: &str, kind: ModuleKind) -> Result<String, String> {
        if kind != ModuleKind::Json && name.ends_with(".json") {
            return Err("importing JSON needs `with { type: 'json' }`".into());
        }
        std::fs::read_to_string(name).map_err(|error| error.to_string())
    }

    fn meta(&self, name: &str) -> Vec<(String, String)> {
        let Ok(file) = std::path::absolute(name) else { return Vec::new() };
        let (filename, dirname) = (file.to_string_lossy(), file.parent().unwrap_or(&file).to_string_lossy());
        let url = format!("file://{}", utf8_percent_encode(&filename, ESCAPED_IN_URL));
        vec![("dirname".into(), dirname.into()), ("filename".into(), filename.into()), ("url".into(), url)]
    }
}
