//! How a bad value is described, and reported once.

use std::fmt::Display;

use bevy::prelude::*;

/// A value that was refused, and what would have been accepted.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{what} is {value}, but must be {allowed}{}", entity.map_or(String::new(), |it| format!(" (entity {it})")))]
pub struct InvalidValue {
    what: &'static str,
    value: String,
    allowed: &'static str,
    entity: Option<Entity>,
}

impl InvalidValue {
    pub(crate) fn new(what: &'static str, value: impl Display, allowed: &'static str) -> Self {
        Self { what, value: value.to_string(), allowed, entity: None }
    }

    /// The name of the refused value, such as `"near"`.
    pub fn what(&self) -> &'static str {
        self.what
    }

    /// The entity on which [`Problems`] first met it, if it was in a component.
    pub fn entity(&self) -> Option<Entity> {
        self.entity
    }
}

/// Refuses `value` unless `ok`. Write `ok` so that NaN makes it false.
pub(crate) fn require(
    ok: bool,
    what: &'static str,
    value: impl Display,
    allowed: &'static str,
) -> Result<(), InvalidValue> {
    if ok { Ok(()) } else { Err(InvalidValue::new(what, value, allowed)) }
}

/// The bad values that the plugin has met: the first of each cause. Each is also logged once.
#[derive(Resource, Debug, Default)]
pub struct Problems(Vec<InvalidValue>);

impl Problems {
    /// The problems, oldest first.
    pub fn iter(&self) -> impl Iterator<Item = &InvalidValue> {
        self.0.iter()
    }

    /// Passes a good value on, and reports a bad one unless its cause is known.
    pub(crate) fn check<T>(&mut self, result: Result<T, InvalidValue>) -> Option<T> {
        result.map_err(|problem| self.report(problem)).ok()
    }

    /// The same, for a value in a component of `entity`.
    #[inline]
    pub(crate) fn check_on<T>(
        &mut self,
        entity: Entity,
        result: Result<T, InvalidValue>,
    ) -> Option<T> {
        result.map_err(|problem| self.report(InvalidValue { entity: Some(entity), ..problem })).ok()
    }

    #[cold]
    fn report(&mut self, problem: InvalidValue) {
        let cause = (problem.what, problem.allowed);
        if !self.0.iter().any(|known| (known.what, known.allowed) == cause) {
            warn!("{problem}");
            self.0.push(problem);
        }
    }
}

/// A settings resource with public fields, which may therefore hold bad values.
pub(crate) trait Checked:
    Resource<Mutability = bevy::ecs::component::Mutable> + Clone + Default
{
    fn check(&self) -> Result<(), InvalidValue>;
}

/// The last good value of a [`Checked`] resource. Our systems read this, never the resource.
#[derive(Resource, Default, Deref)]
pub(crate) struct LastGood<T: Checked>(T);

/// Copies `T` to [`LastGood`] when it has changed and is good.
pub(crate) fn accept<T: Checked>(
    value: Res<T>,
    mut good: ResMut<LastGood<T>>,
    mut problems: ResMut<Problems>,
) {
    if value.is_changed() && problems.check(value.check()).is_some() {
        good.0 = value.clone();
    }
}
