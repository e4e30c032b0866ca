//! Debug information: line numbers and the names of parameters and locals.

use crate::reader::Reader;
use crate::{Code, Result, StringIndex, TypeIndex};

const FIRST_SPECIAL: u8 = 10;
const LINE_BASE: i32 = -4;
const LINE_RANGE: u8 = 15;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DebugEvent {
    Line(u32),
    StartLocal {
        register: u32,
        name: Option<StringIndex>,
        local_type: Option<TypeIndex>,
        signature: Option<StringIndex>,
    },
    EndLocal {
        register: u32,
    },
    RestartLocal {
        register: u32,
    },
    PrologueEnd,
    EpilogueBegin,
    SourceFile(Option<StringIndex>),
}

pub struct DebugInfo<'f, 'a> {
    pub parameter_names: Vec<Option<StringIndex>>,
    reader: Reader<'f, 'a>,
    pc: u32,
    line: u32,
}

impl<'f, 'a> Code<'f, 'a> {
    pub fn debug_info(&self) -> Result<Option<DebugInfo<'f, 'a>>> {
        if self.debug_info == 0 {
            return Ok(None);
        }
        let mut reader = self.dex.reader(self.debug_info, "debug information");
        let (line, count) = (reader.uleb()?, reader.uleb()?);
        Ok(Some(DebugInfo { parameter_names: reader.list(count, optional_string)?, reader, pc: 0, line }))
    }

    /// The source line of the instruction at `pc`.
    pub fn line(&self, pc: u32) -> Result<Option<u32>> {
        let Some(mut info) = self.debug_info()? else { return Ok(None) };
        let mut found = None;
        while let Some((at, event)) = info.next_event()?.filter(|&(at, _)| at <= pc) {
            if let DebugEvent::Line(line) = event {
                found = Some(line);
                // Of several lines for one pc, ART reports the first.
                if at == pc {
                    break;
                }
            }
        }
        Ok(found)
    }
}

impl DebugInfo<'_, '_> {
    /// The next event and its pc, in order of pc.
    pub fn next_event(&mut self) -> Result<Option<(u32, DebugEvent)>> {
        let reader = &mut self.reader;
        let event = loop {
            match reader.u8()? {
                0 => {
                    reader.at -= 1;
                    return Ok(None);
                }
                1 => self.pc = self.pc.saturating_add(reader.uleb()?),
                2 => self.line = self.line.wrapping_add_signed(reader.sleb()?),
                code @ (3 | 4) => {
                    break DebugEvent::StartLocal {
                        register: reader.uleb()?,
                        name: optional_string(reader)?,
                        local_type: reader.optional_uleb()?.map(TypeIndex),
                        signature: if code == 4 { optional_string(reader)? } else { None },
                    };
                }
                5 => break DebugEvent::EndLocal { register: reader.uleb()? },
                6 => break DebugEvent::RestartLocal { register: reader.uleb()? },
                7 => break DebugEvent::PrologueEnd,
                8 => break DebugEvent::EpilogueBegin,
                9 => break DebugEvent::SourceFile(optional_string(reader)?),
                special => {
                    let step = special - FIRST_SPECIAL;
                    self.pc = self.pc.saturating_add((step / LINE_RANGE).into());
                    self.line = self.line.wrapping_add_signed(LINE_BASE + i32::from(step % LINE_RANGE));
                    break DebugEvent::Line(self.line);
                }
            }
        };
        Ok(Some((self.pc, event)))
    }
}

fn optional_string(reader: &mut Reader) -> Result<Option<StringIndex>> {
    Ok(reader.optional_uleb()?.map(StringIndex))
}
