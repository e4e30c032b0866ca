//! `System.arraycopy`.

use grimsey_runtime::{Class, Handle, Result, Thread, Thrown, errors, text};

#[inline]
pub fn copy(t: &mut Thread, source: Handle, from: i32, target: Handle, to: i32, count: i32) -> Result<()> {
    let arrays = [source, target];
    let (Some(source), Some(target)) = (source.get(t), target.get(t)) else {
        return Err(t.throw_bare(errors::NULL_POINTER));
    };
    let (source_class, target_class) = (source.class(), target.class());
    let is_same = source.class_object() == target.class_object();
    if !(source.is_array() && (is_same || (holds_references(source_class) && holds_references(target_class)))) {
        return Err(throw_mismatch(t, source_class, target_class));
    }
    let (source_length, target_length) = (source.length(), target.length());
    let (start, target_start, length) = (from as usize, to as usize, count as usize);
    if (from | to | count) < 0 || start + length > source_length || target_start + length > target_length {
        return Err(throw_out_of_bounds(t, source_class, [(from, source_length), (to, target_length)], count));
    }
    let checked = if is_same || source_class.is_subtype_of(target_class) { None } else { target_class.component() };
    // To test an element takes longer than to copy it.
    let shift = if checked.is_some() { 4 } else { source.element_shift() };
    let is_backwards = source == target && target_start > start;
    t.in_stretches(length, shift, is_backwards, |t, part| {
        let (source, first) = (arrays[0].obj(t), start + part.start);
        let storable = checked.map_or(part.len(), |component| {
            let fits = |&index: &usize| source.element(index).is_none_or(|it| it.class().is_subtype_of(component));
            (first..first + part.len()).take_while(fits).count()
        });
        source.copy_elements(first, arrays[1].obj(t), target_start + part.start, storable);
        if storable == part.len() { Ok(()) } else { Err(throw_unstorable(t, source_class, target_class)) }
    })
}

fn holds_references(class: &Class) -> bool {
    class.component().is_some_and(|component| !component.is_primitive())
}

fn element_name(class: &Class) -> String {
    class
        .component()
        .filter(|component| component.is_primitive())
        .map_or("object array".into(), |component| text::dotted(component.name))
}

#[cold]
fn throw_mismatch(t: &mut Thread, source: &'static Class, target: &'static Class) -> Thrown {
    let message = match (source.component(), target.component()) {
        (None, _) => format!("source type {} is not an array", source.java_name()),
        (_, None) => format!("destination type {} is not an array", target.java_name()),
        _ => format!("type mismatch: can not copy {}[] into {}[]", element_name(source), element_name(target)),
    };
    t.throw(errors::ARRAY_STORE, format!("arraycopy: {message}"))
}

#[cold]
fn throw_unstorable(t: &mut Thread, source: &'static Class, target: &'static Class) -> Thrown {
    let [from, to] = [source, target].map(|array| array.component().map(Class::java_name).unwrap_or_default());
    let message = if target.is_subtype_of(source) {
        format!(
            "element type mismatch: can not cast one of the elements of {from}[] to the type of the destination array, {to}"
        )
    } else {
        format!("type mismatch: can not copy {from}[] into {to}[]")
    };
    t.throw(errors::ARRAY_STORE, format!("arraycopy: {message}"))
}

/// `ends` has the start and the array's length for the source and then the destination.
#[cold]
fn throw_out_of_bounds(t: &mut Thread, class: &Class, ends: [(i32, usize); 2], count: i32) -> Thrown {
    let element = element_name(class);
    let mut sides = ["source", "destination"].into_iter().zip(ends);
    let before_start = sides
        .clone()
        .find(|(_, (start, _))| *start < 0)
        .map(|(side, (start, length))| format!("{side} index {start} out of bounds for {element}[{length}]"));
    let negative = || (count < 0).then(|| format!("length {count} is negative"));
    let past_end = || {
        sides.find_map(|(side, (start, length))| {
            let last = start as usize + count as usize;
            (last > length).then(|| format!("last {side} index {last} out of bounds for {element}[{length}]"))
        })
    };
    t.throw(
        errors::ARRAY_INDEX,
        format!("arraycopy: {}", before_start.or_else(negative).or_else(past_end).unwrap_or_default()),
    )
}
