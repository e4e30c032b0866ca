//! The app's own folders, which `java.io` finds in memory.
//!
//! Apps pass `getFilesDir()` to `File` and its streams, so a folder of our own API would not do. A temporary folder would
//! need the right to write, and would outlast a kill. So each file is a `memfd`, which a stream opens again through `/proc`.

use grimsey_jdk::release::common::system::{FILE_PATH, ZIP_SOURCE};
use std::collections::BTreeMap;
use std::fs::File;
use std::os::fd::AsRawFd;
use std::sync::Arc;
use std::time::UNIX_EPOCH;

use grimsey_runtime::{Arguments, Handle, Implementation, KnownClass, Method, Obj, Result, Thread, Value};
use parking_lot::Mutex;
use rustix::fs::{MemfdFlags, memfd_create};

use crate::relay::wrap_if;
use crate::support;

const DEVICE: &str = "grimsey/android/Device";
/// The mode of `RandomAccessFile.open` for "r".
const READ_ONLY: i32 = 1;

static STRING: KnownClass = KnownClass::new("java/lang/String");
static TREE: Mutex<Tree> = Mutex::new(Tree { roots: Vec::new(), nodes: BTreeMap::new() });

#[derive(Clone)]
enum Node {
    Folder,
    File(Arc<File>),
}

struct Tree {
    roots: Vec<String>,
    /// By path.
    nodes: BTreeMap<String, Node>,
}

impl Tree {
    /// The plain form of a path, if it is in memory.
    fn locate(&self, path: Obj) -> Option<String> {
        if self.roots.is_empty() {
            return None;
        }
        let (written, mut plain) = (path.string_lossy(), String::new());
        for part in written.strip_prefix('/')?.split('/').filter(|part| !["", "."].contains(part)) {
            if part == ".." {
                plain.truncate(plain.rfind('/').unwrap_or(0));
            } else {
                plain = format!("{plain}/{part}");
            }
        }
        let plain = plain.strip_prefix("/data/data/").map_or(plain.clone(), |rest| format!("/data/user/0/{rest}"));
        self.roots.iter().any(|root| is_within(&plain, root)).then_some(plain)
    }

    fn can_hold(&self, path: &str) -> bool {
        matches!(path.rsplit_once('/').and_then(|(parent, _)| self.nodes.get(parent)), Some(Node::Folder))
    }

    /// Returns whether it was not there, and is now.
    fn create(&mut self, path: &str, is_folder: bool) -> bool {
        if self.nodes.contains_key(path) || !self.can_hold(path) {
            return false;
        }
        let file = || memfd_create("app", MemfdFlags::CLOEXEC).ok().map(|file| Node::File(Arc::new(file.into())));
        let Some(node) = (if is_folder { Some(Node::Folder) } else { file() }) else { return false };
        self.nodes.insert(path.to_owned(), node);
        true
    }

    fn children(&self, folder: &str) -> Vec<String> {
        let prefix = format!("{folder}/");
        let below = self.nodes.range(prefix.clone()..).map_while(|(path, _)| path.strip_prefix(&prefix));
        below.filter(|name| !name.contains('/')).map(str::to_owned).collect()
    }

    fn delete(&mut self, path: &str) -> bool {
        self.can_hold(path) && self.children(path).is_empty() && self.nodes.remove(path).is_some()
    }

    fn rename(&mut self, from: &str, to: &str) -> bool {
        let is_possible = self.nodes.contains_key(from) && self.can_hold(from) && self.can_hold(to);
        if !is_possible || is_within(to, from) || !self.children(to).is_empty() {
            return is_possible && from == to;
        }
        let moved: Vec<_> = self.nodes.extract_if(.., |path, _| is_within(path, from)).collect();
        self.nodes.extend(moved.into_iter().map(|(path, node)| (format!("{to}{}", &path[from.len()..]), node)));
        true
    }
}

fn is_within(path: &str, folder: &str) -> bool {
    path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

pub fn mount(t: &mut Thread, folder: Handle) -> Result<()> {
    let (folder, mut tree) = (folder.non_null(t)?.obj(t).string_lossy(), TREE.lock());
    if !tree.roots.contains(&folder) {
        tree.nodes.insert(folder.clone(), Node::Folder);
        tree.roots.push(folder);
    }
    Ok(())
}

/// The content of a file that is in memory, as a path that the system can open while the file is held.
fn content_of(path: Obj) -> Option<(Arc<File>, String)> {
    let tree = TREE.lock();
    let Node::File(file) = tree.nodes.get(&tree.locate(path)?)? else { return None };
    Some((file.clone(), format!("/proc/self/fd/{}", file.as_raw_fd())))
}

fn path_of(file: Option<Obj>) -> Option<String> {
    TREE.lock().locate(FILE_PATH.of(file?)?)
}

pub fn intercept(method: &'static Method, own: Option<Implementation>) -> Option<Implementation> {
    match (method.class.name, method.name) {
        (b"java/io/FileInputStream" | b"java/io/FileOutputStream" | b"java/io/RandomAccessFile", b"open") => {
            let is_ours = |t: &Thread, arguments: Arguments| {
                arguments.object(t, 1).is_some_and(|path| TREE.lock().locate(path).is_some())
            };
            Some(wrap_if(own, is_ours, open))
        }
        (
            b"java/io/File",
            b"exists" | b"isFile" | b"isDirectory" | b"canRead" | b"canWrite" | b"length" | b"lastModified" | b"mkdir"
            | b"createNewFile" | b"delete" | b"renameTo" | b"normalizedList" | b"setReadOnly" | b"setReadable"
            | b"setWritable" | b"setExecutable",
        ) => Some(wrap_if(own, |t, arguments| path_of(arguments.object(t, 0)).is_some(), answer)),
        (b"java/io/File", b"createTempFile") if method.descriptor.ends_with(b"File;)Ljava/io/File;") => Some(wrap_if(
            own,
            |t, arguments| path_of(arguments.object(t, 2)).is_some(),
            |t, _, arguments| support::call(t, DEVICE, "createTempFile", arguments),
        )),
        (ZIP_SOURCE, b"get") => Some(wrap_if(own, |t, arguments| path_of(arguments.object(t, 0)).is_some(), open_zip)),
        _ => own,
    }
}

fn open(t: &mut Thread, inner: &'static Method, arguments: &[Value]) -> Result<Value> {
    let creates = match inner.class.name {
        b"java/io/RandomAccessFile" => arguments[2].int() & READ_ONLY == 0,
        class => class == b"java/io/FileOutputStream",
    };
    let written = arguments[1].handle().obj(t);
    let path = TREE.lock().locate(written).unwrap_or_default();
    if creates {
        TREE.lock().create(&path, false);
    }
    let Some((_held, real)) = content_of(written) else {
        let cause = if TREE.lock().nodes.contains_key(&path) {
            "EISDIR (Is a directory)"
        } else {
            "ENOENT (No such file or directory)"
        };
        let message = format!("{}: open failed: {cause}", written.string_lossy());
        return Err(t.throw("java/io/FileNotFoundException", message));
    };
    let mut arguments = arguments.to_vec();
    arguments[1] = t.new_string(&real)?.into();
    t.call(inner, &arguments)
}

/// `ZipFile` reads the file's attributes through `java.nio.file`.
fn open_zip(t: &mut Thread, inner: &'static Method, arguments: &[Value]) -> Result<Value> {
    let (content, mut arguments) =
        (FILE_PATH.of(arguments[0].handle().obj(t)).and_then(content_of), arguments.to_vec());
    if let Some((_, real)) = &content {
        let real = t.new_string(real)?;
        arguments[0] = support::call(t, DEVICE, "fileAt", &[real.into()])?;
    }
    t.call(inner, &arguments)
}

/// Does what a method of `File` does. Permissions are not kept.
fn answer(t: &mut Thread, method: &'static Method, arguments: &[Value]) -> Result<Value> {
    let path = path_of(arguments[0].handle().get(t)).unwrap_or_default();
    let node = TREE.lock().nodes.get(&path).cloned();
    let (is_folder, metadata) = match &node {
        Some(Node::File(file)) => (false, file.metadata().ok()),
        _ => (node.is_some(), None),
    };
    Ok(match method.name {
        b"isFile" => metadata.is_some().into(),
        b"isDirectory" => is_folder.into(),
        b"length" => metadata.map_or(0, |it| it.len() as i64).into(),
        b"lastModified" => {
            let age = metadata.and_then(|it| it.modified().ok()?.duration_since(UNIX_EPOCH).ok());
            age.map_or(0, |age| age.as_millis() as i64).into()
        }
        b"mkdir" => TREE.lock().create(&path, true).into(),
        b"createNewFile" if node.is_some() => false.into(),
        b"createNewFile" if TREE.lock().create(&path, false) => true.into(),
        b"createNewFile" => return Err(t.throw("java/io/IOException", "No such file or directory")),
        b"delete" => TREE.lock().delete(&path).into(),
        b"renameTo" => {
            let target = path_of(arguments[1].handle().non_null(t)?.get(t));
            target.is_some_and(|target| TREE.lock().rename(&path, &target)).into()
        }
        b"normalizedList" if is_folder => {
            let (class, names) = (STRING.get(t)?, TREE.lock().children(&path));
            t.new_array_from(class, &names, |t, name| t.new_string(name))?.into()
        }
        b"normalizedList" => Handle::NULL.into(),
        _ => node.is_some().into(),
    })
}
