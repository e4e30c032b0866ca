//! The state of digests and ciphers.

use grimsey_runtime::{Handle, KnownField};

pub const AES: &str = "com/sun/crypto/provider/AESCrypt";

pub static AES_KEYS: KnownField<Handle> = KnownField::new(AES, "K");

pub static MODE_CIPHER: KnownField<Handle> =
    KnownField::new("com/sun/crypto/provider/FeedbackCipher", "embeddedCipher");

pub static CBC_CHAIN: KnownField<Handle> = KnownField::new("com/sun/crypto/provider/CipherBlockChaining", "r");

pub static CTR_COUNTER: KnownField<Handle> = KnownField::new("com/sun/crypto/provider/CounterMode", "counter");
pub static CTR_KEY_STREAM: KnownField<Handle> =
    KnownField::new("com/sun/crypto/provider/CounterMode", "encryptedCounter");
pub static CTR_USED: KnownField<u32> = KnownField::new("com/sun/crypto/provider/CounterMode", "used");

pub static MD5_STATE: KnownField<Handle> = KnownField::new("sun/security/provider/MD5", "state");

pub static SHA1_STATE: KnownField<Handle> = KnownField::new("sun/security/provider/SHA", "state");

pub static SHA256_STATE: KnownField<Handle> = KnownField::new("sun/security/provider/SHA2", "state");

pub static SHA512_STATE: KnownField<Handle> = KnownField::new("sun/security/provider/SHA5", "state");
