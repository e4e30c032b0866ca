//! The class files and resources inside app bundles, sets of split APKs and AARs, which the JDK cannot open itself.

use grimsey_classpath::ClassPath;
use grimsey_jdk::release::common::loaders::{ADD_URL, LOADER_PATH};
use grimsey_runtime::{Result, Thread};

use crate::class_finder;

/// Adds each part to the end of the application loader's path.
pub fn add_parts(t: &mut Thread, class_path: &ClassPath) -> Result<()> {
    for element in class_path.elements() {
        for part in &element.parts {
            let loader = class_finder::builtin_loader(t)?;
            let class = loader.resolve(t, b"grimsey/archives/Part")?;
            let url_of = class.methods().iter().find(|method| method.name == b"urlOf").expect("the class is ours");
            let (file, part) = (t.new_string(&element.path.to_string_lossy())?, t.new_string(part)?);
            let url = t.invoke(url_of, &[file.into(), part.into()])?;
            let path = LOADER_PATH.get(t, loader.handle());
            ADD_URL.call(t, &[path.into(), url])?;
        }
    }
    Ok(())
}
