//! Each way for an object to get into a method, against each use of it as a class that it does not have.
//!
//! The classes are not loaded when the method is verified, so these are the checks that wait for a symbol to be linked.

/// `@` is the object's class, `$` the case's, and `USE` what is done with the object. Each case has its own `@`.
const SOURCES: [(&str, &str); 9] = [
    ("New", "NEW(@) | USE"),
    ("Static", "getstatic @/one L@; | USE"),
    ("Field", "invokestatic @/make()L@; | getfield @/self L@; | USE"),
    ("Result", "invokestatic @/make()L@; | USE"),
    ("Element", "invokestatic @/all()[L@; | iconst_0 | aaload | USE"),
    ("Cast", "invokestatic @/any()Ljava/lang/Object; | checkcast @ | USE"),
    (
        "Catch",
        ".catch @ from start to end using end\nstart: | invokestatic @/raise()V | aconst_null | areturn | end: | USE",
    ),
    (
        "Parameter",
        "invokestatic @/make()L@; | invokestatic $/take(L@;)LBase; | areturn\nMETHOD(static take(L@;)LBase;) | aload_0 | USE",
    ),
    ("Merge", "getstatic Base/no Z | ifeq other | NEW(Base) | goto use | other: | getstatic @/one L@; | use: | USE"),
];

const MISUSES: [(&str, &str); 7] = [
    ("Receiver", "invokevirtual Base/name()Ljava/lang/String; | pop | aconst_null | areturn"),
    ("Argument", "OF | pop | aconst_null | areturn"),
    ("Read", "getfield Base/count I | pop | aconst_null | areturn"),
    ("Write", "iconst_1 | putfield Base/count I | aconst_null | areturn"),
    ("StaticValue", "putstatic Base/shared LBase; | aconst_null | areturn"),
    ("Result", "areturn"),
    ("Array", "invokestatic Base/ofAll([LBase;)Ljava/lang/String; | pop | aconst_null | areturn"),
];

/// In the syntax of `class.cases`.
pub fn table() -> String {
    let pairs = SOURCES.iter().flat_map(|source| MISUSES.iter().map(move |misuse| (source, misuse)));
    let case = |((source, code), (misuse, usage)): (&(&str, &str), &(&str, &str))| {
        let name = format!("{source}As{misuse}");
        let code = code.replace("USE", usage).replace('$', &name).replace('@', &format!("Odd{name}"));
        format!(
            "\n== {name}: VerifyError\ninvokestatic {name}/test()LBase; | areturn\nMETHOD(static test()LBase;)\n{code}\n"
        )
    };
    pairs.map(case).collect()
}

/// The Java source of the classes that the cases bring in.
pub fn classes() -> String {
    let names =
        SOURCES.iter().flat_map(|(source, _)| MISUSES.iter().map(move |(misuse, _)| format!("Odd{source}As{misuse}")));
    let class = "class @ extends Error {
        static @ one = new @();
        @ self = this;
        static @ make() { return one; }
        static @[] all() { return new @[] {one}; }
        static Object any() { return one; }
        static void raise() { throw one; }
    }\n";
    names.map(|name| class.replace('@', &name)).collect()
}
