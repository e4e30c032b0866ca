//! The JDK's programs besides `java`. Each is that launcher with a main class built in.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use grimsey_classpath::expand_wildcards;
use grimsey_options::{Mistake, Process, argfile};

pub struct JdkTool {
    name: &'static str,
    /// `MODULE/CLASS`
    main: &'static str,
    options: &'static [&'static str],
    /// Whether its launcher expands the wildcards of a class path among its arguments.
    has_wildcards: bool,
    /// Whether its launcher expands `@files`. Some of the others do that themselves.
    has_files: bool,
}

const ALL_MODULES: &[&str] = &["--add-modules=ALL-DEFAULT"];

const TOOLS: &[JdkTool] = &[
    tool("jar", "jdk.jartool/sun.tools.jar.Main"),
    tool("jarsigner", "jdk.jartool/sun.security.tools.jarsigner.Main"),
    tool("javac", "jdk.compiler/com.sun.tools.javac.Main").with(ALL_MODULES).wildcards(),
    tool("javadoc", "jdk.javadoc/jdk.javadoc.internal.tool.Main").with(ALL_MODULES).wildcards(),
    tool("javap", "jdk.jdeps/com.sun.tools.javap.Main").wildcards(),
    tool("jcmd", "jdk.jcmd/sun.tools.jcmd.JCmd"),
    tool("jconsole", "jdk.jconsole/sun.tools.jconsole.JConsole").with(&[
        "--add-modules=ALL-DEFAULT",
        "--add-opens=java.base/java.io=jdk.jconsole",
        "-Djconsole.showOutputViewer",
        "-Djdk.attach.allowAttachSelf=true",
    ]),
    tool("jdb", "jdk.jdi/com.sun.tools.example.debug.tty.TTY"),
    tool("jdeprscan", "jdk.jdeps/com.sun.tools.jdeprscan.Main").wildcards(),
    tool("jdeps", "jdk.jdeps/com.sun.tools.jdeps.Main").wildcards(),
    tool("jfr", "jdk.jfr/jdk.jfr.internal.tool.Main").wildcards(),
    tool("jhsdb", "jdk.hotspot.agent/sun.jvm.hotspot.SALauncher"),
    tool("jimage", "jdk.jlink/jdk.tools.jimage.Main").files(),
    tool("jinfo", "jdk.jcmd/sun.tools.jinfo.JInfo"),
    tool("jlink", "jdk.jlink/jdk.tools.jlink.internal.Main").with(ALL_MODULES).wildcards().files(),
    tool("jmap", "jdk.jcmd/sun.tools.jmap.JMap"),
    tool("jmod", "jdk.jlink/jdk.tools.jmod.Main").wildcards().files(),
    tool("jnativescan", "jdk.jdeps/com.sun.tools.jnativescan.Main").wildcards(),
    tool("jpackage", "jdk.jpackage/jdk.jpackage.main.Main"),
    tool("jps", "jdk.jcmd/sun.tools.jps.Jps"),
    tool("jrunscript", "java.scripting/com.sun.tools.script.shell.Main").with(ALL_MODULES),
    tool("jshell", "jdk.jshell/jdk.internal.jshell.tool.JShellToolProvider").wildcards(),
    tool("jstack", "jdk.jcmd/sun.tools.jstack.JStack"),
    tool("jstat", "jdk.jcmd/sun.tools.jstat.Jstat"),
    tool("jstatd", "jdk.jstatd/sun.tools.jstatd.Jstatd"),
    tool("jwebserver", "jdk.httpserver/sun.net.httpserver.simpleserver.JWebServer"),
    tool("keytool", "java.base/sun.security.tools.keytool.Main"),
    tool("rmiregistry", "java.rmi/sun.rmi.registry.RegistryImpl"),
    tool("serialver", "jdk.compiler/sun.tools.serialver.SerialVer").wildcards(),
];

const fn tool(name: &'static str, main: &'static str) -> JdkTool {
    JdkTool { name, main, options: &[], has_wildcards: false, has_files: false }
}

impl JdkTool {
    const fn with(self, options: &'static [&'static str]) -> JdkTool {
        JdkTool { options, ..self }
    }

    const fn wildcards(self) -> JdkTool {
        JdkTool { has_wildcards: true, ..self }
    }

    const fn files(self) -> JdkTool {
        JdkTool { has_files: true, ..self }
    }

    pub fn named(name: &OsStr) -> Option<&'static JdkTool> {
        TOOLS.iter().find(|tool| name == tool.name)
    }

    /// Whether it makes an image of `java.home`, which then has to be the JDK itself.
    pub(super) fn copies_jdk(&self) -> bool {
        ["jlink", "jpackage"].contains(&self.name)
    }

    /// What `java` needs in order to run it. Of its own arguments, those that start with `-J` are for the VM.
    pub(super) fn java_arguments(
        &self,
        mut args: Vec<OsString>,
        home: Option<&Path>,
    ) -> Result<Vec<OsString>, Mistake> {
        if self.has_files {
            args = argfile::expand_all(args, &Process)?;
        }
        // javac finds the user's class path through these.
        let class_path = std::env::var_os("CLASSPATH").map(|path| ("-Denv.class.path=", expand_wildcards(&path)));
        let properties = class_path.into_iter().chain(home.map(|home| ("-Dapplication.home=", home.into())));
        let mut options: Vec<OsString> =
            properties.map(|(key, value)| [key.into(), value].into_iter().collect()).collect();
        options.extend(self.options.iter().map(Into::into));

        let mut own: Vec<OsString> = Vec::new();
        for arg in args {
            let follows_class_path = own.last().is_some_and(|last| is_class_path_option(last.as_bytes()));
            match arg.as_bytes() {
                b"-J" => return Err(Mistake::Other("-J needs an option after it, with no space between".into())),
                [b'-', b'J', option @ ..] => options.push(OsStr::from_bytes(option).into()),
                _ if !self.has_wildcards => own.push(arg),
                _ if follows_class_path => own.push(expand_wildcards(&arg)),
                word if let Some(path) = word.strip_prefix(b"--class-path=") => {
                    own.push(["--class-path=".into(), expand_wildcards(OsStr::from_bytes(path))].into_iter().collect())
                }
                _ => own.push(arg),
            }
        }
        Ok([options, vec!["-m".into(), self.main.into()], own].concat())
    }
}

fn is_class_path_option(word: &[u8]) -> bool {
    matches!(word, b"-cp" | b"-classpath" | b"--class-path")
}
