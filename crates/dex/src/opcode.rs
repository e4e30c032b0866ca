//! The instruction set, listed once.

/// How an instruction is laid out. The first digit is its size in code units.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[rustfmt::skip]
pub enum Format {
    F10x, F12x, F11n, F11x, F10t,
    F20t, F22x, F21t, F21s, F21h, F21c, F23x, F22b, F22t, F22s, F22c,
    F30t, F32x, F31i, F31t, F31c, F35c, F3rc,
    F45cc, F4rcc, F51l,
}

impl Format {
    const fn size(self) -> u32 {
        use Format::*;
        match self {
            F10x | F12x | F11n | F11x | F10t => 1,
            F20t | F22x | F21t | F21s | F21h | F21c | F23x | F22b | F22t | F22s | F22c => 2,
            F30t | F32x | F31i | F31t | F31c | F35c | F3rc => 3,
            F45cc | F4rcc => 4,
            F51l => 5,
        }
    }
}

/// Where control goes, unless the instruction throws.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    Next,
    /// To the target or the next instruction.
    Branch,
    Goto,
    /// To a target of the payload or the next instruction.
    Switch,
    Exit,
}

#[derive(Clone, Copy)]
struct Row {
    opcode: Option<Opcode>,
    format: Format,
    size: u8,
    flow: Flow,
    can_throw: bool,
}

macro_rules! opcodes {
    ($($byte:literal $name:ident $mnemonic:literal $format:ident $flow:ident $throws:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(u8)]
        pub enum Opcode {
            $($name = $byte,)*
        }

        impl Opcode {
            pub const ALL: &[Opcode] = &[$(Self::$name,)*];

            pub const fn mnemonic(self) -> &'static str {
                match self {
                    $(Self::$name => $mnemonic,)*
                }
            }
        }

        /// By byte. A table, since a `match` here compiles to a jump that the processor cannot predict.
        static ROWS: [Row; 256] = {
            let mut rows = [Row { opcode: None, format: Format::F10x, size: 1, flow: Flow::Exit, can_throw: false }; 256];
            $(rows[$byte] = Row {
                opcode: Some(Opcode::$name),
                format: Format::$format,
                size: Format::$format.size() as u8,
                flow: Flow::$flow,
                can_throw: $throws,
            };)*
            rows
        };
    };
}

impl Opcode {
    #[inline]
    pub fn from_byte(byte: u8) -> Option<Self> {
        ROWS[usize::from(byte)].opcode
    }

    #[inline]
    pub fn format(self) -> Format {
        ROWS[self as usize].format
    }

    /// In code units.
    #[inline]
    pub fn size(self) -> u32 {
        ROWS[self as usize].size.into()
    }

    #[inline]
    pub fn flow(self) -> Flow {
        ROWS[self as usize].flow
    }

    #[inline]
    pub fn can_throw(self) -> bool {
        ROWS[self as usize].can_throw
    }

    /// Whether this is a virtual or interface call: the sites at which ART keeps an inline cache.
    pub const fn has_inline_cache(self) -> bool {
        matches!(
            self,
            Self::InvokeVirtual | Self::InvokeVirtualRange | Self::InvokeInterface | Self::InvokeInterfaceRange
        )
    }
}

opcodes! {
    // byte, variant, mnemonic, format, flow, whether it can throw
    0x00 Nop                    "nop"                      F10x  Next   false;
    0x01 Move                   "move"                     F12x  Next   false;
    0x02 MoveFrom16             "move/from16"              F22x  Next   false;
    0x03 Move16                 "move/16"                  F32x  Next   false;
    0x04 MoveWide               "move-wide"                F12x  Next   false;
    0x05 MoveWideFrom16         "move-wide/from16"         F22x  Next   false;
    0x06 MoveWide16             "move-wide/16"             F32x  Next   false;
    0x07 MoveObject             "move-object"              F12x  Next   false;
    0x08 MoveObjectFrom16       "move-object/from16"       F22x  Next   false;
    0x09 MoveObject16           "move-object/16"           F32x  Next   false;
    0x0a MoveResult             "move-result"              F11x  Next   false;
    0x0b MoveResultWide         "move-result-wide"         F11x  Next   false;
    0x0c MoveResultObject       "move-result-object"       F11x  Next   false;
    0x0d MoveException          "move-exception"           F11x  Next   false;
    0x0e ReturnVoid             "return-void"              F10x  Exit   false;
    0x0f Return                 "return"                   F11x  Exit   false;
    0x10 ReturnWide             "return-wide"              F11x  Exit   false;
    0x11 ReturnObject           "return-object"            F11x  Exit   false;
    0x12 Const4                 "const/4"                  F11n  Next   false;
    0x13 Const16                "const/16"                 F21s  Next   false;
    0x14 Const                  "const"                    F31i  Next   false;
    0x15 ConstHigh16            "const/high16"             F21h  Next   false;
    0x16 ConstWide16            "const-wide/16"            F21s  Next   false;
    0x17 ConstWide32            "const-wide/32"            F31i  Next   false;
    0x18 ConstWide              "const-wide"               F51l  Next   false;
    0x19 ConstWideHigh16        "const-wide/high16"        F21h  Next   false;
    0x1a ConstString            "const-string"             F21c  Next   true;
    0x1b ConstStringJumbo       "const-string/jumbo"       F31c  Next   true;
    0x1c ConstClass             "const-class"              F21c  Next   true;
    0x1d MonitorEnter           "monitor-enter"            F11x  Next   true;
    0x1e MonitorExit            "monitor-exit"             F11x  Next   true;
    0x1f CheckCast              "check-cast"               F21c  Next   true;
    0x20 InstanceOf             "instance-of"              F22c  Next   true;
    0x21 ArrayLength            "array-length"             F12x  Next   true;
    0x22 NewInstance            "new-instance"             F21c  Next   true;
    0x23 NewArray               "new-array"                F22c  Next   true;
    0x24 FilledNewArray         "filled-new-array"         F35c  Next   true;
    0x25 FilledNewArrayRange    "filled-new-array/range"   F3rc  Next   true;
    0x26 FillArrayData          "fill-array-data"          F31t  Next   true;
    0x27 Throw                  "throw"                    F11x  Exit   true;
    0x28 Goto                   "goto"                     F10t  Goto   false;
    0x29 Goto16                 "goto/16"                  F20t  Goto   false;
    0x2a Goto32                 "goto/32"                  F30t  Goto   false;
    0x2b PackedSwitch           "packed-switch"            F31t  Switch false;
    0x2c SparseSwitch           "sparse-switch"            F31t  Switch false;
    0x2d CmplFloat              "cmpl-float"               F23x  Next   false;
    0x2e CmpgFloat              "cmpg-float"               F23x  Next   false;
    0x2f CmplDouble             "cmpl-double"              F23x  Next   false;
    0x30 CmpgDouble             "cmpg-double"              F23x  Next   false;
    0x31 CmpLong                "cmp-long"                 F23x  Next   false;
    0x32 IfEq                   "if-eq"                    F22t  Branch false;
    0x33 IfNe                   "if-ne"                    F22t  Branch false;
    0x34 IfLt                   "if-lt"                    F22t  Branch false;
    0x35 IfGe                   "if-ge"                    F22t  Branch false;
    0x36 IfGt                   "if-gt"                    F22t  Branch false;
    0x37 IfLe                   "if-le"                    F22t  Branch false;
    0x38 IfEqz                  "if-eqz"                   F21t  Branch false;
    0x39 IfNez                  "if-nez"                   F21t  Branch false;
    0x3a IfLtz                  "if-ltz"                   F21t  Branch false;
    0x3b IfGez                  "if-gez"                   F21t  Branch false;
    0x3c IfGtz                  "if-gtz"                   F21t  Branch false;
    0x3d IfLez                  "if-lez"                   F21t  Branch false;
    0x44 Aget                   "aget"                     F23x  Next   true;
    0x45 AgetWide               "aget-wide"                F23x  Next   true;
    0x46 AgetObject             "aget-object"              F23x  Next   true;
    0x47 AgetBoolean            "aget-boolean"             F23x  Next   true;
    0x48 AgetByte               "aget-byte"                F23x  Next   true;
    0x49 AgetChar               "aget-char"                F23x  Next   true;
    0x4a AgetShort              "aget-short"               F23x  Next   true;
    0x4b Aput                   "aput"                     F23x  Next   true;
    0x4c AputWide               "aput-wide"                F23x  Next   true;
    0x4d AputObject             "aput-object"              F23x  Next   true;
    0x4e AputBoolean            "aput-boolean"             F23x  Next   true;
    0x4f AputByte               "aput-byte"                F23x  Next   true;
    0x50 AputChar               "aput-char"                F23x  Next   true;
    0x51 AputShort              "aput-short"               F23x  Next   true;
    0x52 Iget                   "iget"                     F22c  Next   true;
    0x53 IgetWide               "iget-wide"                F22c  Next   true;
    0x54 IgetObject             "iget-object"              F22c  Next   true;
    0x55 IgetBoolean            "iget-boolean"             F22c  Next   true;
    0x56 IgetByte               "iget-byte"                F22c  Next   true;
    0x57 IgetChar               "iget-char"                F22c  Next   true;
    0x58 IgetShort              "iget-short"               F22c  Next   true;
    0x59 Iput                   "iput"                     F22c  Next   true;
    0x5a IputWide               "iput-wide"                F22c  Next   true;
    0x5b IputObject             "iput-object"              F22c  Next   true;
    0x5c IputBoolean            "iput-boolean"             F22c  Next   true;
    0x5d IputByte               "iput-byte"                F22c  Next   true;
    0x5e IputChar               "iput-char"                F22c  Next   true;
    0x5f IputShort              "iput-short"               F22c  Next   true;
    0x60 Sget                   "sget"                     F21c  Next   true;
    0x61 SgetWide               "sget-wide"                F21c  Next   true;
    0x62 SgetObject             "sget-object"              F21c  Next   true;
    0x63 SgetBoolean            "sget-boolean"             F21c  Next   true;
    0x64 SgetByte               "sget-byte"                F21c  Next   true;
    0x65 SgetChar               "sget-char"                F21c  Next   true;
    0x66 SgetShort              "sget-short"               F21c  Next   true;
    0x67 Sput                   "sput"                     F21c  Next   true;
    0x68 SputWide               "sput-wide"                F21c  Next   true;
    0x69 SputObject             "sput-object"              F21c  Next   true;
    0x6a SputBoolean            "sput-boolean"             F21c  Next   true;
    0x6b SputByte               "sput-byte"                F21c  Next   true;
    0x6c SputChar               "sput-char"                F21c  Next   true;
    0x6d SputShort              "sput-short"               F21c  Next   true;
    0x6e InvokeVirtual          "invoke-virtual"           F35c  Next   true;
    0x6f InvokeSuper            "invoke-super"             F35c  Next   true;
    0x70 InvokeDirect           "invoke-direct"            F35c  Next   true;
    0x71 InvokeStatic           "invoke-static"            F35c  Next   true;
    0x72 InvokeInterface        "invoke-interface"         F35c  Next   true;
    0x74 InvokeVirtualRange     "invoke-virtual/range"     F3rc  Next   true;
    0x75 InvokeSuperRange       "invoke-super/range"       F3rc  Next   true;
    0x76 InvokeDirectRange      "invoke-direct/range"      F3rc  Next   true;
    0x77 InvokeStaticRange      "invoke-static/range"      F3rc  Next   true;
    0x78 InvokeInterfaceRange   "invoke-interface/range"   F3rc  Next   true;
    0x7b NegInt                 "neg-int"                  F12x  Next   false;
    0x7c NotInt                 "not-int"                  F12x  Next   false;
    0x7d NegLong                "neg-long"                 F12x  Next   false;
    0x7e NotLong                "not-long"                 F12x  Next   false;
    0x7f NegFloat               "neg-float"                F12x  Next   false;
    0x80 NegDouble              "neg-double"               F12x  Next   false;
    0x81 IntToLong              "int-to-long"              F12x  Next   false;
    0x82 IntToFloat             "int-to-float"             F12x  Next   false;
    0x83 IntToDouble            "int-to-double"            F12x  Next   false;
    0x84 LongToInt              "long-to-int"              F12x  Next   false;
    0x85 LongToFloat            "long-to-float"            F12x  Next   false;
    0x86 LongToDouble           "long-to-double"           F12x  Next   false;
    0x87 FloatToInt             "float-to-int"             F12x  Next   false;
    0x88 FloatToLong            "float-to-long"            F12x  Next   false;
    0x89 FloatToDouble          "float-to-double"          F12x  Next   false;
    0x8a DoubleToInt            "double-to-int"            F12x  Next   false;
    0x8b DoubleToLong           "double-to-long"           F12x  Next   false;
    0x8c DoubleToFloat          "double-to-float"          F12x  Next   false;
    0x8d IntToByte              "int-to-byte"              F12x  Next   false;
    0x8e IntToChar              "int-to-char"              F12x  Next   false;
    0x8f IntToShort             "int-to-short"             F12x  Next   false;
    0x90 AddInt                 "add-int"                  F23x  Next   false;
    0x91 SubInt                 "sub-int"                  F23x  Next   false;
    0x92 MulInt                 "mul-int"                  F23x  Next   false;
    0x93 DivInt                 "div-int"                  F23x  Next   true;
    0x94 RemInt                 "rem-int"                  F23x  Next   true;
    0x95 AndInt                 "and-int"                  F23x  Next   false;
    0x96 OrInt                  "or-int"                   F23x  Next   false;
    0x97 XorInt                 "xor-int"                  F23x  Next   false;
    0x98 ShlInt                 "shl-int"                  F23x  Next   false;
    0x99 ShrInt                 "shr-int"                  F23x  Next   false;
    0x9a UshrInt                "ushr-int"                 F23x  Next   false;
    0x9b AddLong                "add-long"                 F23x  Next   false;
    0x9c SubLong                "sub-long"                 F23x  Next   false;
    0x9d MulLong                "mul-long"                 F23x  Next   false;
    0x9e DivLong                "div-long"                 F23x  Next   true;
    0x9f RemLong                "rem-long"                 F23x  Next   true;
    0xa0 AndLong                "and-long"                 F23x  Next   false;
    0xa1 OrLong                 "or-long"                  F23x  Next   false;
    0xa2 XorLong                "xor-long"                 F23x  Next   false;
    0xa3 ShlLong                "shl-long"                 F23x  Next   false;
    0xa4 ShrLong                "shr-long"                 F23x  Next   false;
    0xa5 UshrLong               "ushr-long"                F23x  Next   false;
    0xa6 AddFloat               "add-float"                F23x  Next   false;
    0xa7 SubFloat               "sub-float"                F23x  Next   false;
    0xa8 MulFloat               "mul-float"                F23x  Next   false;
    0xa9 DivFloat               "div-float"                F23x  Next   false;
    0xaa RemFloat               "rem-float"                F23x  Next   false;
    0xab AddDouble              "add-double"               F23x  Next   false;
    0xac SubDouble              "sub-double"               F23x  Next   false;
    0xad MulDouble              "mul-double"               F23x  Next   false;
    0xae DivDouble              "div-double"               F23x  Next   false;
    0xaf RemDouble              "rem-double"               F23x  Next   false;
    0xb0 AddInt2Addr            "add-int/2addr"            F12x  Next   false;
    0xb1 SubInt2Addr            "sub-int/2addr"            F12x  Next   false;
    0xb2 MulInt2Addr            "mul-int/2addr"            F12x  Next   false;
    0xb3 DivInt2Addr            "div-int/2addr"            F12x  Next   true;
    0xb4 RemInt2Addr            "rem-int/2addr"            F12x  Next   true;
    0xb5 AndInt2Addr            "and-int/2addr"            F12x  Next   false;
    0xb6 OrInt2Addr             "or-int/2addr"             F12x  Next   false;
    0xb7 XorInt2Addr            "xor-int/2addr"            F12x  Next   false;
    0xb8 ShlInt2Addr            "shl-int/2addr"            F12x  Next   false;
    0xb9 ShrInt2Addr            "shr-int/2addr"            F12x  Next   false;
    0xba UshrInt2Addr           "ushr-int/2addr"           F12x  Next   false;
    0xbb AddLong2Addr           "add-long/2addr"           F12x  Next   false;
    0xbc SubLong2Addr           "sub-long/2addr"           F12x  Next   false;
    0xbd MulLong2Addr           "mul-long/2addr"           F12x  Next   false;
    0xbe DivLong2Addr           "div-long/2addr"           F12x  Next   true;
    0xbf RemLong2Addr           "rem-long/2addr"           F12x  Next   true;
    0xc0 AndLong2Addr           "and-long/2addr"           F12x  Next   false;
    0xc1 OrLong2Addr            "or-long/2addr"            F12x  Next   false;
    0xc2 XorLong2Addr           "xor-long/2addr"           F12x  Next   false;
    0xc3 ShlLong2Addr           "shl-long/2addr"           F12x  Next   false;
    0xc4 ShrLong2Addr           "shr-long/2addr"           F12x  Next   false;
    0xc5 UshrLong2Addr          "ushr-long/2addr"          F12x  Next   false;
    0xc6 AddFloat2Addr          "add-float/2addr"          F12x  Next   false;
    0xc7 SubFloat2Addr          "sub-float/2addr"          F12x  Next   false;
    0xc8 MulFloat2Addr          "mul-float/2addr"          F12x  Next   false;
    0xc9 DivFloat2Addr          "div-float/2addr"          F12x  Next   false;
    0xca RemFloat2Addr          "rem-float/2addr"          F12x  Next   false;
    0xcb AddDouble2Addr         "add-double/2addr"         F12x  Next   false;
    0xcc SubDouble2Addr         "sub-double/2addr"         F12x  Next   false;
    0xcd MulDouble2Addr         "mul-double/2addr"         F12x  Next   false;
    0xce DivDouble2Addr         "div-double/2addr"         F12x  Next   false;
    0xcf RemDouble2Addr         "rem-double/2addr"         F12x  Next   false;
    0xd0 AddIntLit16            "add-int/lit16"            F22s  Next   false;
    0xd1 RsubInt                "rsub-int"                 F22s  Next   false;
    0xd2 MulIntLit16            "mul-int/lit16"            F22s  Next   false;
    0xd3 DivIntLit16            "div-int/lit16"            F22s  Next   true;
    0xd4 RemIntLit16            "rem-int/lit16"            F22s  Next   true;
    0xd5 AndIntLit16            "and-int/lit16"            F22s  Next   false;
    0xd6 OrIntLit16             "or-int/lit16"             F22s  Next   false;
    0xd7 XorIntLit16            "xor-int/lit16"            F22s  Next   false;
    0xd8 AddIntLit8             "add-int/lit8"             F22b  Next   false;
    0xd9 RsubIntLit8            "rsub-int/lit8"            F22b  Next   false;
    0xda MulIntLit8             "mul-int/lit8"             F22b  Next   false;
    0xdb DivIntLit8             "div-int/lit8"             F22b  Next   true;
    0xdc RemIntLit8             "rem-int/lit8"             F22b  Next   true;
    0xdd AndIntLit8             "and-int/lit8"             F22b  Next   false;
    0xde OrIntLit8              "or-int/lit8"              F22b  Next   false;
    0xdf XorIntLit8             "xor-int/lit8"             F22b  Next   false;
    0xe0 ShlIntLit8             "shl-int/lit8"             F22b  Next   false;
    0xe1 ShrIntLit8             "shr-int/lit8"             F22b  Next   false;
    0xe2 UshrIntLit8            "ushr-int/lit8"            F22b  Next   false;
    0xfa InvokePolymorphic      "invoke-polymorphic"       F45cc Next   true;
    0xfb InvokePolymorphicRange "invoke-polymorphic/range" F4rcc Next   true;
    0xfc InvokeCustom           "invoke-custom"            F35c  Next   true;
    0xfd InvokeCustomRange      "invoke-custom/range"      F3rc  Next   true;
    0xfe ConstMethodHandle      "const-method-handle"      F21c  Next   true;
    0xff ConstMethodType        "const-method-type"        F21c  Next   true;
}
