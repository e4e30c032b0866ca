//! What reflection asks of a class and its members. DEX keeps it in `dalvik.annotation` system annotations.

use std::borrow::Cow;

use grimsey_dex::{Annotation, AnnotationSet, MethodIndex, Value, Visibility};

use super::class::DexClass;
use crate::{ClassDetails, Enclosing, Error, MemberDetails, Name, Nested, RecordComponent, Result};

/// How a record component's annotation says that it is kept at run time.
const VISIBLE_AT_RUN_TIME: Value = Value::Byte(1);

impl<'a> DexClass<'a> {
    pub(super) fn permitted_subclasses(&self) -> Result<Option<Vec<Name<'a>>>> {
        let permitted = self.system(self.class_set()?, "PermittedSubclasses")?;
        permitted.map(|permitted| self.class_names(self.element(&permitted, b"value"))).transpose()
    }

    pub(super) fn class_details(&self) -> Result<ClassDetails<'a>> {
        let set = self.class_set()?;
        let MemberDetails { signature, annotations, .. } = self.member_details(set)?;
        let (nested, enclosing) = self.nesting(set)?;
        Ok(ClassDetails {
            source_file: self.def.source_file.map(|name| self.classes.dex.string(name)).transpose()?,
            signature,
            annotations,
            type_annotations: None,
            nested,
            member_classes: self.class_names(self.system_value(set, "MemberClasses", b"value")?.as_ref())?,
            enclosing,
            nest_host: self.system_value(set, "NestHost", b"host")?.map(|host| self.class_name(&host)).transpose()?,
            nest_members: self.class_names(self.system_value(set, "NestMembers", b"classes")?.as_ref())?,
            record_components: self.system(set, "Record")?.map(|record| self.components(&record)).transpose()?,
        })
    }

    pub(super) fn read_debug_extension(&self) -> Result<Option<&'a [u8]>> {
        let text = self.system_value(self.class_set()?, "SourceDebugExtension", b"value")?;
        text.map_or(Ok(None), |text| self.optional_string(&text))
    }

    /// The details that classes, fields and methods have in common.
    pub(super) fn member_details(&self, set: AnnotationSet) -> Result<MemberDetails<'a>> {
        Ok(MemberDetails {
            signature: self.system(set, "Signature")?.map(|signature| self.signature(&signature)).transpose()?,
            annotations: self.annotation_bytes(&self.visible(set)?)?,
            ..MemberDetails::default()
        })
    }

    pub(super) fn details_of_method(&self, method: MethodIndex) -> Result<MemberDetails<'a>> {
        let dex = &self.classes.dex;
        let directory = dex.annotation_directory(&self.def)?;
        let set = directory.method(method);
        let parameters = dex.parameter_annotations(&directory, method)?.into_iter().map(|set| self.visible(set));
        // One annotation on the class holds the defaults of all its methods.
        let default = match self.system_value(directory.class, "AnnotationDefault", b"value")? {
            Some(Value::Annotation(defaults)) => {
                self.element(&defaults, dex.string(dex.method(method)?.name)?).cloned()
            }
            _ => None,
        };
        Ok(MemberDetails {
            parameter_annotations: self.parameter_annotation_bytes(&parameters.collect::<Result<Vec<_>>>()?)?,
            annotation_default: default.map_or(Ok(None), |value| self.default_bytes(&value))?,
            exceptions: self.class_names(self.system_value(set, "Throws", b"value")?.as_ref())?,
            parameters: self.system(set, "MethodParameters")?.map(|list| self.parameters(&list)).transpose()?,
            ..self.member_details(set)?
        })
    }

    fn nesting(&self, set: AnnotationSet) -> Result<(Option<Nested<'a>>, Option<Enclosing<'a>>)> {
        let mut enclosing = match self.system_value(set, "EnclosingMethod", b"value")? {
            Some(Value::Method(index)) => {
                let method = self.classes.method_ref(index)?;
                Some(Enclosing { class: method.class, method: Some((method.name, method.descriptor)) })
            }
            Some(_) => return Err(self.wrong_value()),
            None => match self.system_value(set, "EnclosingClass", b"value")? {
                Some(class) => Some(Enclosing { class: self.class_name(&class)?, method: None }),
                None => None,
            },
        };
        let Some(inner) = self.system(set, "InnerClass")? else { return Ok((None, enclosing)) };
        let simple_name = self.element(&inner, b"name").map_or(Ok(None), |name| self.optional_string(name))?;
        let flags = self.flags(self.element(&inner, b"accessFlags"))?;
        // A local class of an initialiser is annotated just as a member is. Only its name tells: `Outer$1Local`.
        let own_name = self.classes.class_name(self.def.class)?;
        let is_member = |around: &mut Enclosing| {
            let is_local = matches!(own_name.strip_prefix(around.class), Some([b'$', b'0'..=b'9', ..]));
            around.method.is_none() && simple_name.is_some() && !is_local
        };
        let outer = enclosing.take_if(is_member).map(|around| around.class);
        Ok((Some(Nested { outer, simple_name, flags }), enclosing))
    }

    fn parameters(&self, list: &Annotation) -> Result<Vec<(Option<Name<'a>>, u16)>> {
        let flags = self.array(self.element(list, b"accessFlags"))?;
        let names = self.array(self.element(list, b"names"))?.iter().enumerate();
        names.map(|(at, name)| Ok((self.optional_string(name)?, self.flags(flags.get(at))?))).collect()
    }

    fn components(&self, record: &Annotation) -> Result<Vec<RecordComponent<'a>>> {
        let column = |name: &str| self.array(self.element(record, name.as_bytes()));
        let (types, signatures) = (column("componentTypes")?, column("componentSignatures")?);
        let (annotations, visibilities) = (column("componentAnnotations")?, column("componentAnnotationVisibilities")?);
        let component = |(at, name)| {
            let (Some(name), Some(&Value::Type(class))) = (self.optional_string(name)?, types.get(at)) else {
                return Err(self.wrong_value());
            };
            let signature = match signatures.get(at) {
                Some(Value::Annotation(signature)) => Some(self.signature(signature)?),
                _ => None,
            };
            let pairs = self.array(annotations.get(at))?.iter().zip(self.array(visibilities.get(at))?);
            let visible = pairs.filter_map(|pair| match pair {
                (Value::Annotation(annotation), &VISIBLE_AT_RUN_TIME) => Some(annotation.clone()),
                _ => None,
            });
            let annotations = self.annotation_bytes(&visible.collect::<Vec<_>>())?;
            let details = MemberDetails { signature, annotations, ..MemberDetails::default() };
            Ok(RecordComponent { name, descriptor: self.classes.value_type(class)?, details })
        };
        column("componentNames")?.iter().enumerate().map(component).collect()
    }

    /// Joins the pieces of a generic signature.
    fn signature(&self, signature: &Annotation) -> Result<Cow<'a, [u8]>> {
        let mut text = Vec::new();
        for piece in self.array(self.element(signature, b"value"))? {
            text.extend_from_slice(self.optional_string(piece)?.unwrap_or_default());
            if text.len() > usize::from(u16::MAX) {
                return Err(self.classes.malformed("a generic signature is over 65535 bytes long"));
            }
        }
        Ok(Cow::Owned(text))
    }

    fn class_set(&self) -> Result<AnnotationSet> {
        Ok(self.classes.dex.annotation_directory(&self.def)?.class)
    }

    fn visible(&self, set: AnnotationSet) -> Result<Vec<Annotation>> {
        Ok(self.classes.dex.annotations(set, |visibility, _| visibility == Visibility::Runtime)?)
    }

    fn system(&self, set: AnnotationSet, name: &str) -> Result<Option<Annotation>> {
        let dex = &self.classes.dex;
        let simple_name = |class| dex.descriptor(class).ok()?.strip_prefix(b"Ldalvik/annotation/")?.strip_suffix(b";");
        let wanted =
            |visibility, class| visibility == Visibility::System && simple_name(class) == Some(name.as_bytes());
        Ok(dex.annotations(set, wanted)?.into_iter().next())
    }

    fn system_value(&self, set: AnnotationSet, name: &str, element: Name) -> Result<Option<Value>> {
        Ok(self.system(set, name)?.and_then(|annotation| self.element(&annotation, element).cloned()))
    }

    fn element<'v>(&self, annotation: &'v Annotation, name: Name) -> Option<&'v Value> {
        let mut elements = annotation.elements.iter();
        elements.find(|(index, _)| self.classes.dex.string(*index) == Ok(name)).map(|(_, value)| value)
    }

    fn array<'v>(&self, value: Option<&'v Value>) -> Result<&'v [Value]> {
        match value {
            Some(Value::Array(values)) => Ok(values),
            None | Some(Value::Null) => Ok(&[]),
            Some(_) => Err(self.wrong_value()),
        }
    }

    fn class_names(&self, value: Option<&Value>) -> Result<Vec<Name<'a>>> {
        self.array(value)?.iter().map(|class| self.class_name(class)).collect()
    }

    fn class_name(&self, value: &Value) -> Result<Name<'a>> {
        if let Value::Type(index) = *value { self.classes.class_name(index) } else { Err(self.wrong_value()) }
    }

    fn optional_string(&self, value: &Value) -> Result<Option<Name<'a>>> {
        match *value {
            Value::String(index) => Ok(Some(self.classes.dex.string(index)?)),
            Value::Null => Ok(None),
            _ => Err(self.wrong_value()),
        }
    }

    fn flags(&self, value: Option<&Value>) -> Result<u16> {
        if let Some(&Value::Int(flags)) = value { Ok(flags as u16) } else { Err(self.wrong_value()) }
    }

    fn wrong_value(&self) -> Error {
        self.classes.malformed("a dalvik.annotation annotation lacks a value, or has one of the wrong type")
    }
}
