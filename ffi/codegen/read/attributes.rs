//! Comments, and the facts that `#[cfg_attr(codegen, ...)]` gives. The compiler never sets `codegen`, so it
//! ignores them.

use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::{Attribute, Expr, ExprLit, Ident, Lit, Meta, Token};

use crate::codegen::Result;
use crate::codegen::model::{Doc, Literal, Timeline, TimelineKind, Type};
use crate::codegen::names::variant_name;

/// What the attributes of an item, a field or a parameter say.
#[derive(Default)]
pub struct Attributes {
    pub doc: Doc,
    pub extensions: Vec<String>,
    pub timeline: Option<Timeline>,
    pub or_count: bool,
    pub selected_by: Option<String>,
    default: Option<Expr>,
}

impl Attributes {
    pub fn new(attributes: &[Attribute]) -> Result<Self> {
        let mut found = Self::default();
        for attribute in attributes {
            if attribute.path().is_ident("doc") {
                let line = text(&attribute.meta)?;
                found.doc.push(line.strip_prefix(' ').unwrap_or(&line).into());
            } else if attribute.path().is_ident("cfg_attr") {
                let list = attribute.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated)?;
                let mut facts = list.iter();
                if facts.next().is_some_and(|condition| condition.path().is_ident("codegen")) {
                    facts.try_for_each(|fact| found.add(fact))?;
                }
            }
        }
        // Refuse these facts in a comment, because the header would state them but no generator would act on
        // them.
        for label in ["Default:", "Extensions:", "Timeline:"] {
            if let Some(line) = found.doc.iter().find(|line| line.contains(label)) {
                Err(format!("\"{line}\" belongs in a #[cfg_attr(codegen, ...)]: see docs/bindings.md"))?;
            }
        }
        Ok(found)
    }

    fn add(&mut self, fact: &Meta) -> Result<()> {
        match fact.path().require_ident()?.to_string().as_str() {
            "default" => self.default = Some(fact.require_list()?.parse_args()?),
            "extensions" => {
                let names =
                    fact.require_list()?.parse_args_with(Punctuated::<Ident, Token![,]>::parse_terminated)?;
                self.extensions.extend(names.iter().map(Ident::to_string));
            }
            "or_count" => self.or_count = true,
            "selected_by" => self.selected_by = Some(fact.require_list()?.parse_args::<Ident>()?.to_string()),
            "timeline" => self.timeline = Some(fact.require_list()?.parse_args_with(timeline)?),
            unknown => Err(format!("codegen has no attribute `{unknown}`"))?,
        }
        Ok(())
    }

    /// The default of a field of type `ty`: a literal, a constant, or a variant of the field's enum.
    pub fn default_of(&self, ty: &Type) -> Result<Option<Literal>> {
        let Some(default) = &self.default else { return Ok(None) };
        Ok(Some(match default {
            Expr::Lit(ExprLit { lit: Lit::Bool(value), .. }) => Literal::Bool(value.value),
            Expr::Lit(ExprLit { lit: Lit::Int(value), .. }) => Literal::Number(value.base10_parse()?),
            Expr::Lit(ExprLit { lit: Lit::Float(value), .. }) => Literal::Number(value.base10_parse()?),
            Expr::Path(path) => match path.path.require_ident()?.to_string() {
                constant if constant.starts_with("WNN_") => Literal::Name(constant),
                variant => {
                    Literal::Name(format!("{}_{}", ty.name().unwrap_or_default(), variant_name(&variant)))
                }
            },
            _ => Err("a default is a literal or a name")?,
        }))
    }
}

/// `context` or `queue`, and perhaps a note.
fn timeline(input: ParseStream) -> syn::Result<Timeline> {
    let kind = match input.parse::<Ident>()?.to_string().as_str() {
        "context" => TimelineKind::Context,
        "queue" => TimelineKind::Queue,
        _ => return Err(input.error("a timeline is `context` or `queue`")),
    };
    input.parse::<Option<Token![,]>>()?;
    let note = input.parse::<Option<syn::LitStr>>()?.map(|note| note.value());
    Ok(Timeline { kind, note })
}

/// The string of `name = "..."`.
fn text(fact: &Meta) -> Result<String> {
    match &fact.require_name_value()?.value {
        Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) => Ok(text.value()),
        _ => Err("an attribute needs a string".into()),
    }
}
