//! Lowers and verifies any code. The input is a DEX file, or else the one method of a class file that is otherwise sound.

#![no_main]

use std::sync::LazyLock;

use grimsey_bytecode::classfile;
use grimsey_bytecode::dex::DexClasses;
use grimsey_dex::DexFile;

const CLASSES: [&str; 8] =
    ["T", "S", "java/lang/Object", "java/lang/Throwable", "java/lang/String", "[LS;", "[[I", "[Z"];
const FIELDS: [(&str, &str); 5] = [("s", "LS;"), ("a", "[LT;"), ("b", "[B"), ("z", "Z"), ("j", "J")];
const METHODS: [(&str, &str); 6] = [
    ("<init>", "()V"),
    ("<init>", "(LS;J)V"),
    ("m", "()LT;"),
    ("m", "(ILS;[Z)Ljava/lang/Object;"),
    ("m", "(D[[LS;)J"),
    ("m", "(Ljava/lang/Throwable;[B)Z"),
];

#[derive(Default)]
struct Pool {
    bytes: Vec<u8>,
    count: u16,
    classes: [u16; CLASSES.len()],
    /// The name and descriptor of each of `METHODS`.
    methods: [[u16; 2]; METHODS.len()],
    code: u16,
}

fn words(words: &[u16]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_be_bytes()).collect()
}

impl Pool {
    fn add(&mut self, tag: u8, fields: &[u16]) -> u16 {
        self.bytes.push(tag);
        self.bytes.extend(words(fields));
        self.count += 1;
        self.count
    }

    fn text(&mut self, text: &str) -> u16 {
        let index = self.add(1, &[text.len() as u16]);
        self.bytes.extend(text.bytes());
        index
    }

    /// Adds a reference with each tag to the member, in `T` and in its superclass.
    fn member(&mut self, (name, descriptor): (&str, &str), tags: &[u8]) -> [u16; 2] {
        let texts = [name, descriptor].map(|text| self.text(text));
        let both = self.add(12, &texts);
        for owner in [self.classes[0], self.classes[1]] {
            for &tag in tags {
                self.add(tag, &[owner, both]);
            }
        }
        texts
    }

    fn new() -> Pool {
        let mut pool = Pool::default();
        pool.code = pool.text("Code");
        pool.add(8, &[pool.code]);
        let names = CLASSES.map(|name| pool.text(name));
        pool.classes = names.map(|name| pool.add(7, &[name]));
        for field in FIELDS {
            pool.member(field, &[9]);
        }
        pool.methods = METHODS.map(|method| pool.member(method, if method.0 == "m" { &[10, 11] } else { &[10] }));
        pool
    }
}

/// The first byte picks the method, the second the version and the number of handlers. Four bytes make a handler.
fn class_file(bytes: &[u8]) -> Option<Vec<u8>> {
    static POOL: LazyLock<Pool> = LazyLock::new(Pool::new);
    let (&[method, shape], rest) = bytes.split_first_chunk()?;
    let (handlers, code) = rest.split_at_checked(usize::from(shape % 4) * 4)?;
    let (which, version) = (usize::from(method) % METHODS.len(), [49, 52, 61][usize::from(shape / 4) % 3]);
    let flags = if METHODS[which].0 == "m" { u16::from(method >> 7) * 8 } else { 0 };
    let handler = |bytes: &[u8]| {
        let class = POOL.classes.get(usize::from(bytes[3]) % 12).copied().unwrap_or(0);
        words(&[bytes[0].into(), bytes[1].into(), bytes[2].into(), class])
    };
    let attribute = [
        words(&[8, 8, 0, code.len() as u16]),
        code.to_vec(),
        words(&[u16::from(shape % 4)]),
        handlers.chunks(4).flat_map(handler).collect(),
        words(&[0]),
    ]
    .concat();
    let [name, descriptor] = POOL.methods[which];
    let parts = [
        words(&[0xcafe, 0xbabe, 0, version, POOL.count + 1]),
        POOL.bytes.clone(),
        words(&[0x21, POOL.classes[0], POOL.classes[1], 0, 0]),
        words(&[1, flags, name, descriptor, 1, POOL.code, 0, attribute.len() as u16]),
        attribute,
        words(&[0]),
    ];
    Some(parts.concat())
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if DexFile::has_magic(bytes) {
        for classes in DexFile::parse_all("input", bytes).into_iter().flatten().flat_map(DexClasses::new) {
            let count = classes.dex().class_count().min(16);
            for class in (0..count).flat_map(|index| classes.class(index)) {
                grimsey_fuzz::verify(&class);
            }
        }
    } else if let Some(file) = class_file(bytes)
        && let Ok(class) = classfile::parse(&file)
    {
        grimsey_fuzz::verify(&class);
    }
});
