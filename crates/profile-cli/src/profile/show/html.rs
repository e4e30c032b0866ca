//! One page, with no outside resources, that pictures what a profile covers.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;
use grimsey_profile::{App, Direction, Keys, Version, descriptor};
use serde_json::json;

use super::{Listing, Method};

/// How many of some methods are in the profile.
#[derive(Default, Clone, Copy)]
struct Coverage {
    hot: usize,
    /// In the profile, but not hot.
    other: usize,
    total: usize,
    hot_bytes: u64,
    bytes: u64,
}

/// A method with code: its name, its flags in the profile, and its size in bytes.
type Row = (String, Option<String>, u32);

#[derive(Default)]
struct Package {
    coverage: Coverage,
    classes: BTreeMap<String, Vec<Row>>,
}

impl Coverage {
    fn count(&mut self, flags: Option<&str>, size: u32) {
        self.total += 1;
        self.bytes += u64::from(size);
        match flags {
            Some(flags) if flags.contains('H') => {
                self.hot += 1;
                self.hot_bytes += u64::from(size);
            }
            Some(_) => self.other += 1,
            None => {}
        }
    }

    fn row(self, name: &str) -> String {
        let percent = |part: usize| 100.0 * part as f64 / self.total.max(1) as f64;
        let Self { hot, other, total, hot_bytes, bytes } = self;
        let sizes = if bytes == 0 { "<td><td>".to_owned() } else { format!("<td>{hot_bytes}<td>{bytes}") };
        format!(
            "<tr><th scope=row>{}<td class=bar><div><i class=hot style=\"width:{:.2}%\"></i><i class=other style=\"width:{:.2}%\"></i></div>\
             <td>{:.1}%<td>{hot}<td>{other}<td>{total}{sizes}\n",
            escape(name),
            percent(hot),
            percent(other),
            percent(hot + other),
        )
    }
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

pub(super) fn page(listing: &Listing, app: Option<&App>) -> Result<String> {
    let (mut by_dex, mut by_package) = (Vec::new(), BTreeMap::new());
    if let Some(app) = app {
        measure(listing, app, &mut by_dex, &mut by_package)?;
    }
    // Without its DEX file, all that is known of an entry is how many method ids it has.
    for dex in listing.dex_files.iter().filter(|dex| !dex.resolved) {
        let mut coverage = Coverage::default();
        for method in &dex.methods {
            coverage.count(Some(&method.flags), 0);
        }
        coverage.total = dex.method_ids.map_or(coverage.total, |ids| ids as usize);
        by_dex.push((format!("{} (of method ids)", dex.key), coverage));
    }
    // The script makes a package's rows when it is opened, since a large app has too many to lay out at once.
    let code: BTreeMap<_, _> = by_package.iter().map(|(name, package)| (name, &package.classes)).collect();
    let code = json!(code).to_string().replace('<', "\\u003c");
    let mut by_package: Vec<_> = by_package.into_iter().map(|(name, package)| (name, package.coverage)).collect();
    by_package.sort_by_key(|(_, coverage)| std::cmp::Reverse((coverage.hot + coverage.other, coverage.total)));

    let rows =
        |groups: &[(String, Coverage)]| groups.iter().map(|(name, coverage)| coverage.row(name)).collect::<String>();
    let or_note = |rows: String, note: &str| {
        if rows.is_empty() { format!("<tr><td class=note colspan=8>{note}\n") } else { rows }
    };
    let value = |name: &str| match name {
        "file" => escape(&listing.file),
        "summary" => escape(&listing.summary()),
        "code" => code.clone(),
        "dex" => or_note(rows(&by_dex), "The profile is empty."),
        "packages" => or_note(rows(&by_package), "Packages need the app: add --apk."),
        _ => or_note(listing.methods().map(site_rows).collect(), "No call site has more than one receiver."),
    };
    // One pass, so that nothing in a name is taken for a slot.
    let parts = include_str!("page.html").split("@@").enumerate();
    Ok(parts.map(|(at, part)| if at % 2 == 0 { part.to_owned() } else { value(part) }).collect())
}

/// Counts the methods with code in each DEX file and package.
fn measure(
    listing: &Listing,
    app: &App,
    by_dex: &mut Vec<(String, Coverage)>,
    by_package: &mut BTreeMap<String, Package>,
) -> Result<()> {
    for file in app.dex_files() {
        let checksum = format!("{:08x}", file.checksum());
        let mut flags: HashMap<u16, String> = HashMap::new();
        for method in
            listing.dex_files.iter().filter(|dex| dex.resolved && dex.checksum == checksum).flat_map(|dex| &dex.methods)
        {
            flags.entry(method.index).or_default().push_str(&method.flags);
        }
        let (mut in_file, sizes) = (Coverage::default(), file.code_sizes()?);
        for &index in file.class_defs().iter().flat_map(|class| class.methods()).filter(|&&it| file.has_code(it)) {
            let Some((class, method)) = file.method(index) else { continue };
            let (class, method) = app.mapping().method(Direction::ToOriginal, class, method);
            let name = Some(descriptor::package(&class)).filter(|name| !name.is_empty());
            let package = by_package.entry(name.unwrap_or("(no package)".to_owned())).or_default();
            let (flags, size) = (flags.remove(&index), sizes[usize::from(index)]);
            in_file.count(flags.as_deref(), size);
            package.coverage.count(flags.as_deref(), size);
            package.classes.entry(descriptor::to_java(&class)).or_default().push((method.into_owned(), flags, size));
        }
        by_dex.push((file.key(Keys::Packaged, Version::V015), in_file));
    }
    Ok(())
}

fn site_rows(method: &Method) -> String {
    let sites = method.sites.iter().filter(|site| !matches!(site.state, "empty" | "monomorphic"));
    let rows = sites.map(|site| {
        let receivers = site.receivers.iter().map(|class| format!("<span>{}</span>", escape(&descriptor::to_java(class))));
        let (name, callee) = (escape(&method.name), escape(site.callee.as_deref().unwrap_or_default()));
        let (pc, state, receivers) = (site.pc, site.state, receivers.collect::<Vec<_>>().join(" "));
        format!("<tr><th scope=row>{name}<td>{pc}<td class=name>{callee}<td class=\"state {state}\">{state}<td class=name>{receivers}\n")
    });
    rows.collect()
}
