//! The native methods of the classes that grimsey supplies.

use grimsey_jdk::bind::Table;
use grimsey_jdk::{rows, table};
use grimsey_runtime::{Handle, Implementation, Loader, Method, Result, Thread};

use super::app;
use crate::android::memory_files;
use crate::{dex_loaders, zips};

static NATIVES: Table = table!(rows! {
    "dalvik/system/DexSource" {
        static "open(Ljava/lang/ClassLoader;Ljava/lang/String;[B)I" => native(open_dex);
        static "define(ILjava/lang/ClassLoader;Ljava/lang/String;)Ljava/lang/Class;" => native(dex_loaders::define);
    }
    "dalvik/system/BootClassLoader" {
        static "isPlatformClass(Ljava/lang/String;)Z" => native(dex_loaders::is_platform_class);
    }
    "grimsey/android/AppContext" {
        static "mount(Ljava/lang/String;)V" => native(memory_files::mount);
    }
    "grimsey/archives/Zip" {
        static "count()I" => native(zips::count);
        static "location(I)Ljava/lang/String;" => native(zips::location);
        static "names(I)[Ljava/lang/String;" => native(zips::names);
        static "read(ILjava/lang/String;)[B" => native(zips::read);
        static "signingBlock(I)[B" => native(zips::signing_block);
    }
});

fn open_dex(t: &mut Thread, loader: Handle, name: Handle, bytes: Handle) -> Result<i32> {
    let loader = loader.non_null(t).map(|loader| Loader::of(t, loader))?;
    let (number, files) = dex_loaders::open(t, loader, name, bytes)?;
    app().dex_opened(t, loader, files);
    Ok(number)
}

pub fn implement(method: &'static Method) -> Option<Implementation> {
    NATIVES.entry_for(method)?.implement(method)
}
