//! What the VM would learn from the environment and from `/etc/passwd`. The worker has neither, so it is told.

use std::ffi::{CStr, OsString};
use std::path::PathBuf;

use grimsey::ErrorKind;
use grimsey::run::cache_folder;
use grimsey_classpath::Jdk;
use serde_json::json;

use super::output::Streams;
use super::pipes::is_pipe;
use super::{Options, Problem};

#[derive(Default)]
pub struct Setup {
    pub class_path: OsString,
    /// They come before the user's own.
    pub vm_options: Vec<String>,
    pub java_home: PathBuf,
    pub cache: Option<PathBuf>,
}

impl Setup {
    pub fn new(options: &Options) -> Result<Setup, Problem> {
        for path in &options.allowed.readable {
            let refuse = |error| Problem::new(ErrorKind::Start, format!("--allow-read {}: {error}", path.display()));
            path.metadata().map_err(refuse)?;
        }
        let jdk = Jdk::find(options.value_of("--java-home").map(AsRef::as_ref));
        let java_home = jdk.map_err(|error| Problem::new(ErrorKind::Start, error))?.home().to_owned();
        let cache = cache_folder::find(options.value_of("--cache").map(OsString::from));
        let mut vm_options = vec![
            format!("--java-home={}", java_home.display()),
            format!("--cache={}", cache.as_ref().map_or("off".into(), |folder| folder.to_string_lossy())),
        ];
        vm_options.extend(user_properties().into_iter().flatten());
        let class_path = options.class_path.clone().or_else(|| std::env::var_os("CLASSPATH")).unwrap_or_default();
        // The worker lacks the descriptor, so it would say that there is no such file.
        if let Some(pipe) = std::env::split_paths(&class_path).find(|element| is_pipe(element)) {
            let text = format!("{}: not a regular file; the class path cannot have a pipe", pipe.display());
            return Err(Problem::new(ErrorKind::Start, text));
        }
        Ok(Setup { class_path, vm_options, java_home, cache })
    }

    pub fn encode(&self, options: &Options) -> String {
        json!([options.words, self.class_path, self.vm_options]).to_string()
    }

    /// Gives the command line too. The worker needs only the class path and the VM's options.
    pub fn decode(line: &[u8]) -> serde_json::Result<(Vec<String>, Setup)> {
        let (words, class_path, vm_options) = serde_json::from_slice(line)?;
        Ok((words, Setup { class_path, vm_options, ..Setup::default() }))
    }

    /// Landlock cannot leave out a part of a folder.
    pub fn warn_of_writable_cache(&self, options: &Options, streams: &mut Streams) {
        let Some(cache) = &self.cache else { return };
        if let Some(folder) = options.allowed.folder_that_holds(cache).filter(|folder| folder.parent().is_some()) {
            let (folder, cache) = (folder.display(), cache.display());
            streams.say(format!(
                "grimsey: warning: --allow-write {folder} lets the code change the cache {cache}, which later runs trust"
            ));
        }
    }
}

fn user_properties() -> Option<[String; 2]> {
    // SAFETY: no other thread looks users up, so the entry lasts until the next call.
    let user = unsafe { libc::getpwuid(libc::getuid()).as_ref() }?;
    // SAFETY: both end in a NUL.
    let [name, home] = [user.pw_name, user.pw_dir].map(|text| unsafe { CStr::from_ptr(text) }.to_string_lossy());
    Some([format!("-Duser.name={name}"), format!("-Duser.home={home}")])
}
