//! The path policy: where the arguments that hold a path field may lead.

use std::io::{self, ErrorKind};
use std::path::{Component, Path, PathBuf};

use super::error::PathProblem;
use super::field::Scalar;
use super::schema::Schema;
use super::template::Template;
use super::{Mistake, Rejection};
use crate::config::Declaration;
use crate::engine::Fence;
use crate::os::RealPath;

pub(super) struct PathPolicy {
    fields: Vec<String>,
    /// The program runs in this directory, whose path is canonical.
    base: PathBuf,
    /// The roots are canonical.
    roots: Vec<PathBuf>,
    /// These paths are absolute, and resolved anew for each call, since a link may have moved.
    denied: Vec<PathBuf>,
}

impl PathPolicy {
    pub fn new(
        declaration: &Declaration,
        schema: &Schema,
        templates: &[Template],
        base: &Path,
    ) -> Result<Self, Mistake> {
        let Declaration {
            path_fields: fields,
            roots,
            deny_paths,
            ..
        } = declaration;
        if fields.is_empty() && !(roots.is_empty() && deny_paths.is_empty()) {
            return Err(Mistake::NoPathField);
        }
        for (index, field) in fields.iter().enumerate() {
            if fields[..index].contains(field) {
                return Err(Mistake::PathFieldTwice(field.clone()));
            }
            check_field(field, fields, schema, templates)?;
        }
        let canonical = |root: &PathBuf| {
            let found = base.join(root).real_path().ok();
            found
                .filter(|path| path.is_dir())
                .ok_or_else(|| Mistake::Root(root.clone()))
        };
        let mut roots = roots.iter().map(canonical).collect::<Result<Vec<_>, _>>()?;
        if roots.is_empty() {
            roots.push(base.to_owned());
        }
        let absolute = |path: &PathBuf| match resolve(&base.join(path)) {
            Ok(_) => Ok(base.join(path)),
            Err(source) => Err(Mistake::DeniedPath {
                path: path.clone(),
                source,
            }),
        };
        Ok(Self {
            fields: fields.clone(),
            base: base.to_owned(),
            roots,
            denied: deny_paths.iter().map(absolute).collect::<Result<_, _>>()?,
        })
    }

    /// Gives the same limits for the sandbox to enforce, unless the tool takes no path.
    pub fn fence(&self, program: &str) -> Option<Fence> {
        (!self.fields.is_empty()).then(|| Fence {
            program: program.to_owned(),
            roots: self.roots.clone(),
            denied: self.denied.clone(),
        })
    }

    /// Checks an argument that `template` gave, if that holds a path field.
    pub fn check(&self, template: &Template, argument: &str) -> Result<(), Rejection> {
        let is_path = |name: &&str| self.fields.iter().any(|field| field == name);
        let Some(field) = template.fields().find(is_path) else {
            return Ok(());
        };
        self.allow(argument).map_err(|problem| Rejection::Path {
            field: field.to_owned(),
            path: argument.to_owned(),
            problem,
        })
    }

    fn allow(&self, argument: &str) -> Result<(), PathProblem> {
        if argument.starts_with('-') {
            return Err(PathProblem::Option);
        }
        let path = resolve(&self.base.join(argument)).map_err(PathProblem::Unresolved)?;
        for denied in &self.denied {
            let denied = resolve(denied).map_err(PathProblem::DenyUnresolved)?;
            if folded(&path).starts_with(folded(&denied)) {
                return Err(PathProblem::Denied);
            }
        }
        if self.roots.iter().any(|root| path.starts_with(root)) {
            return Ok(());
        }
        let roots: Vec<_> = self
            .roots
            .iter()
            .map(|root| root.to_string_lossy())
            .collect();
        Err(PathProblem::Outside(roots.join(", ")))
    }
}

fn check_field(
    field: &str,
    all: &[String],
    schema: &Schema,
    templates: &[Template],
) -> Result<(), Mistake> {
    if schema
        .field(field)
        .is_none_or(|field| field.scalar != Scalar::String)
    {
        return Err(Mistake::PathField(field.to_owned()));
    }
    let is_misplaced = |template: &&Template| {
        template.fields().any(|name| name == field) && !template.starts_path_with(all)
    };
    match templates.iter().find(is_misplaced) {
        Some(template) => Err(Mistake::PathPosition {
            field: field.to_owned(),
            argument: template.source.clone(),
        }),
        None => Ok(()),
    }
}

/// Some file systems ignore case, and a deny must hold on those too.
fn folded(path: &Path) -> PathBuf {
    path.to_string_lossy().to_lowercase().into()
}

/// Says where an absolute path leads, with each link followed before the `..` after it. Parts that
/// do not exist are taken as written.
fn resolve(path: &Path) -> io::Result<PathBuf> {
    let mut resolved = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => drop(resolved.pop()),
            Component::Prefix(_) => resolved.push(component),
            Component::RootDir | Component::Normal(_) => {
                resolved.push(component);
                match resolved.symlink_metadata() {
                    Ok(found) if found.is_symlink() => resolved = follow(&resolved)?,
                    // Windows spells a canonical path in its own way, and roots are canonical.
                    Ok(_) if cfg!(windows) => resolved = resolved.real_path()?,
                    Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
                    _ => {}
                }
            }
        }
    }
    Ok(resolved)
}

fn follow(link: &Path) -> io::Result<PathBuf> {
    if link.starts_with("/proc") {
        return Err(io::Error::other(
            "a link in /proc leads elsewhere for each process",
        ));
    }
    link.real_path().map_err(|error| match error.kind() {
        ErrorKind::NotFound => io::Error::other("a symbolic link in it leads nowhere"),
        _ => error,
    })
}
