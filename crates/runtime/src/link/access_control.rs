//! Access control (JVMS 5.4.4) and nests.

use grimsey_bytecode::access;

use crate::{Class, Result, Thread};

impl Class {
    pub fn shares_package(&'static self, other: &'static Class) -> bool {
        std::ptr::eq(self.loader, other.loader) && self.package() == other.package()
    }

    pub fn can_access_class(&'static self, other: &'static Class) -> bool {
        let other = other.innermost();
        self.is_trusted || other.flags & access::PUBLIC != 0 || self.shares_package(other)
    }

    /// Whether this class may use a member with `flags` that `owner` declares, and that it names through `named`.
    pub fn can_access_member(
        &'static self,
        t: &mut Thread,
        named: &'static Class,
        owner: &'static Class,
        flags: u16,
    ) -> Result<bool> {
        if self.is_trusted || self == owner || flags & access::PUBLIC != 0 {
            return Ok(true);
        }
        if let Some(host) = self.proxy_for {
            return host.can_access_member(t, named, owner, flags);
        }
        if flags & access::PRIVATE != 0 {
            return self.is_nestmate_of(t, owner);
        }
        let is_related = flags & access::STATIC != 0
            || named.is_subtype_of(self)
            || self.is_subtype_of(named)
            || named.component().is_some();
        Ok(self.shares_package(owner) || (flags & access::PROTECTED != 0 && self.is_subtype_of(owner) && is_related))
    }

    pub fn is_nestmate_of(&'static self, t: &mut Thread, other: &'static Class) -> Result<bool> {
        // D8 keeps private access between nest mates but drops the nest attributes, so only the names are left.
        let outermost = |class: &'static Class| {
            let start = class.package().len() + 1;
            &class.name[..class
                .name
                .iter()
                .skip(start)
                .position(|&byte| byte == b'$')
                .map_or(class.name.len(), |at| start + at)]
        };
        let (host, other_host) = (self.nest_host(t)?, other.nest_host(t)?);
        Ok(host == other_host
            || (host.is_dex()
                && other_host.is_dex()
                && host.shares_package(other_host)
                && outermost(host) == outermost(other_host)))
    }

    /// Whether `nest_host` can answer without asking a loader.
    pub(crate) fn is_nest_host_loaded(&'static self, t: &mut Thread) -> Result<bool> {
        Ok(self.state.nest_host.get().is_some()
            || self.details(t)?.nest_host.is_none_or(|name| self.loader.loaded(name).is_some()))
    }

    /// A class whose claimed host is missing, or does not list it, is its own host.
    pub fn nest_host(&'static self, t: &mut Thread) -> Result<&'static Class> {
        if let Some(host) = self.state.nest_host.get() {
            return Ok(host);
        }
        let mut host = self;
        if let Some(name) = self.details(t)?.nest_host
            && !self.is_hidden
        {
            match self.loader.resolve(t, name) {
                Ok(claimed)
                    if claimed.shares_package(self) && claimed.details(t)?.nest_members.contains(&self.name) =>
                {
                    host = claimed
                }
                Ok(_) => {}
                Err(_) => _ = t.catch(crate::errors::LINKAGE)?,
            }
        }
        Ok(self.state.nest_host.get_or_init(|| host))
    }
}
