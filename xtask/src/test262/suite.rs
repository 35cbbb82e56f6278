//! The suite's files: which tests there are, and what each asks for.

use crate::Result;
use std::path::PathBuf;
use yaml_rust2::{Yaml, YamlLoader};

pub const FOLDERS: [&str; 4] = ["language", "built-ins", "annexB", "staging"];

pub struct Suite {
    root: PathBuf,
    proposals: Vec<String>,
}

pub struct Test {
    pub file: String,
    pub text: String,
    metadata: Yaml,
}

impl Suite {
    pub fn open(root: PathBuf) -> Result<Suite> {
        let features = std::fs::read_to_string(root.join("features.txt"))
            .map_err(|error| format!("{} is not a checkout of test262: {error}", root.display()))?;
        let (proposed, _) =
            features.split_once("## Standard language features").ok_or("features.txt has no standard features")?;
        let names = proposed.lines().filter_map(|line| line.split('#').next()?.split_whitespace().next());
        Ok(Suite { root: root.canonicalize()?, proposals: names.map(String::from).collect() })
    }

    /// Each test's path below `test/`.
    pub fn list(&self) -> Result<Vec<String>> {
        let (base, mut paths) = (self.root.join("test"), Vec::new());
        for entry in FOLDERS.iter().flat_map(|folder| walkdir::WalkDir::new(base.join(folder)).sort_by_file_name()) {
            let path = entry?.path().strip_prefix(&base)?.to_string_lossy().replace('\\', "/");
            if path.ends_with(".js") && !path.contains("_FIXTURE") && !path.starts_with("staging/intl402") {
                paths.push(path);
            }
        }
        Ok(paths)
    }

    pub fn read_test(&self, path: &str) -> Result<Test> {
        let file = self.root.join("test").join(path);
        let text = std::fs::read_to_string(&file)?;
        let (front, _) =
            text.split_once("/*---").and_then(|(_, rest)| rest.split_once("---*/")).ok_or("no metadata")?;
        let metadata = YamlLoader::load_from_str(front)?.pop().ok_or("empty metadata")?;
        Ok(Test { file: file.to_string_lossy().into(), text, metadata })
    }

    pub fn read_harness(&self, name: &str) -> std::io::Result<Vec<u8>> {
        std::fs::read(self.root.join("harness").join(name))
    }

    pub fn leaves_out(&self, test: &Test) -> bool {
        test.list("features").any(|feature| {
            feature == "tail-call-optimization"
                || feature.starts_with("Intl")
                || self.proposals.iter().any(|proposal| proposal == feature)
        })
    }
}

impl Test {
    fn list(&self, key: &str) -> impl Iterator<Item = &str> {
        self.metadata[key].as_vec().into_iter().flatten().filter_map(Yaml::as_str)
    }

    pub fn has_flag(&self, flag: &str) -> bool {
        self.list("flags").any(|listed| listed == flag)
    }

    /// The files to run first, in order.
    pub fn harness(&self) -> impl Iterator<Item = &str> {
        let always = ["assert.js", "sta.js"].into_iter().chain(self.has_flag("async").then_some("doneprintHandle.js"));
        always.chain(self.list("includes")).filter(|_| !self.has_flag("raw"))
    }

    /// The test runs once after each of these.
    pub fn prologues(&self) -> &'static [&'static str] {
        const STRICT: &str = "\"use strict\";\n";
        if self.has_flag("onlyStrict") {
            &[STRICT]
        } else if ["noStrict", "module", "raw"].iter().any(|flag| self.has_flag(flag)) {
            &[""]
        } else {
            &["", STRICT]
        }
    }

    /// The phase that must throw, and the name of the error's constructor.
    pub fn expected_error(&self) -> Option<(&str, &str)> {
        let negative = &self.metadata["negative"];
        negative["phase"].as_str().zip(negative["type"].as_str())
    }
}
