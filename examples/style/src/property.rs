use std::collections::BTreeSet;

use maplibre_expr::{EvaluationContext, Expr, Type, Value, migrate};
use serde_json::{Value as Json, json};

/// A paint or layout value, or a filter.
#[derive(Clone, Debug)]
pub(crate) struct Property {
    /// `None` for a constant.
    expression: Option<Expr>,
    /// The constant, or else what stands in when the expression fails.
    fallback: Value,
    pub(crate) inputs: Inputs,
    /// Whether the style sets it.
    pub(crate) is_set: bool,
}

/// What an expression reads.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Inputs {
    pub(crate) zoom: bool,
    /// The feature's properties, by name.
    pub(crate) keys: BTreeSet<String>,
    pub(crate) geometry_type: bool,
    /// Its id, or properties whose names are computed.
    pub(crate) whole_feature: bool,
    /// Its coordinates.
    pub(crate) geometry: bool,
}

impl Property {
    /// The layer property `name`, or its default if `json` is `None`.
    pub(crate) fn of_layer(name: &str, json: Option<&Json>) -> Result<Self, String> {
        // These are newer than the specification that the expression library carries.
        let newer = match name {
            "symbol-height-offset" => {
                Some(json!({"type": "number", "expression": {"parameters": ["feature"]}}))
            }
            "symbol-height-anchor" => {
                Some(json!({"type": "enum", "values": ["ground", "absolute"]}))
            }
            _ => None,
        };
        json.map(check_depth).transpose()?;
        let spec = migrate::property_spec(name)
            .or(newer.as_ref())
            .ok_or("it is not in the style specification")?;
        Self::new(spec, json.map(|json| migrate::migrate_property(name, json)))
    }

    /// A property of `sky` or `light`, which may be a legacy function.
    pub(crate) fn of_root(mut spec: Json, json: Option<&Json>) -> Result<Self, String> {
        json.map(check_depth).transpose()?;
        spec["expression"] = json!({"interpolated": spec["type"] != "enum"});
        let converted = |json: &Json| {
            if json.is_object() {
                maplibre_expr::convert::convert_function(json, &spec)
            } else {
                json.clone()
            }
        };
        Self::new(&spec, json.map(converted))
    }

    /// A filter, in either syntax. One that fails on a feature leaves that feature out.
    ///
    /// Also gives the conditions that it is the `all` of.
    pub(crate) fn filter(json: &Json) -> Result<(Self, Vec<Self>), String> {
        check_depth(json)?;
        let json = maplibre_expr::filter::convert_legacy_filter(json)
            .map_err(|error| error.to_string())?;
        let compile = |json: &Json| {
            let expression = Some(maplibre_expr::parse(json).map_err(|error| error.to_string())?);
            Ok(Self {
                expression,
                fallback: Value::Bool(false),
                inputs: Inputs::of(json),
                is_set: true,
            })
        };
        let conditions = match json.as_array().map(Vec::as_slice) {
            Some([operator, conditions @ ..]) if operator == "all" => conditions,
            _ => std::slice::from_ref(&json),
        };
        Ok((compile(&json)?, conditions.iter().map(compile).collect::<Result<_, String>>()?))
    }

    /// A value with the `type` and `default` in `spec`.
    pub(crate) fn new(spec: &Json, json: Option<Json>) -> Result<Self, String> {
        let default = match spec.get("default") {
            Some(default) => Self::compile(spec, default, Value::Null)?,
            None => Self {
                expression: None,
                fallback: Value::Null,
                inputs: Inputs::default(),
                is_set: false,
            },
        };
        let Some(json) = json.filter(|json| !json.is_null()) else { return Ok(default) };
        if let (Some(word), Some(words)) = (json.as_str(), spec["values"].as_array())
            && !words.contains(&json)
        {
            return Err(format!("`{word}` is not one of {}", spec["values"]));
        }
        let property = Self::compile(spec, &json, default.fallback)?;
        let reads_features = spec["expression"]["parameters"]
            .as_array()
            .is_some_and(|all| all.contains(&"feature".into()));
        if property.inputs.reads_features() && !reads_features {
            return Err("it cannot depend on a feature".into());
        }
        Ok(Self { is_set: true, ..property })
    }

    fn compile(spec: &Json, json: &Json, fallback: Value) -> Result<Self, String> {
        let is_plain_array = json.is_array() && !maplibre_expr::is_expression(json);
        let wrapped = is_plain_array.then(|| json!(["literal", json]));
        let expression = check(wrapped.as_ref().unwrap_or(json), spec).map_err(|error| {
            // A misspelt operator looks like a plain array, and this names it.
            let as_expression = maplibre_expr::parse(json)
                .err()
                .filter(|_| json[0].is_string() && spec["type"] != "array");
            as_expression.unwrap_or(error).to_string()
        })?;
        let (expression, fallback) = match expression {
            Expr::Literal(constant) => (None, constant),
            expression if !maplibre_expr::is_expression(json) => {
                let constant = maplibre_expr::evaluate(&expression, &EvaluationContext::new());
                (None, constant.map_err(|error| error.to_string())?)
            }
            expression => (Some(expression), fallback),
        };
        Ok(Self { expression, fallback, inputs: Inputs::of(json), is_set: false })
    }

    pub(crate) fn evaluate(&self, context: &EvaluationContext) -> Value {
        let evaluated = self
            .expression
            .as_ref()
            .and_then(|expression| maplibre_expr::evaluate(expression, context).ok());
        evaluated.unwrap_or_else(|| self.fallback.clone())
    }

    pub(crate) fn expression(&self) -> Option<&Expr> {
        self.expression.as_ref()
    }
}

impl Inputs {
    pub(crate) fn of(json: &Json) -> Self {
        let mut inputs = Self::default();
        inputs.add(json);
        inputs
    }

    pub(crate) fn of_layers<'a>(layers: impl IntoIterator<Item = &'a crate::Layer>) -> Self {
        layers.into_iter().map(|layer| &layer.inputs).fold(Self::default(), Self::union)
    }

    pub(crate) fn reads_key(&self, key: &str) -> bool {
        self.whole_feature || self.keys.contains(key)
    }

    fn add(&mut self, json: &Json) {
        match json {
            Json::Object(members) => members.values().for_each(|member| self.add(member)),
            Json::Array(items) => {
                match (json[0].as_str(), items.get(1..).unwrap_or_default()) {
                    (Some("literal"), _) => return,
                    (Some("zoom"), []) => self.zoom = true,
                    (Some("geometry-type"), []) => self.geometry_type = true,
                    (Some("get" | "has"), [Json::String(key)]) => self.keys.extend([key.clone()]),
                    (Some("within" | "distance"), [Json::Object(_)]) => {
                        (self.geometry, self.whole_feature) = (true, true)
                    }
                    (Some("get" | "has"), [_]) | (Some("id" | "properties"), []) => {
                        self.whole_feature = true;
                    }
                    _ => {}
                }
                items.iter().for_each(|item| self.add(item));
            }
            _ => {}
        }
    }

    pub(crate) fn union(mut self, other: &Self) -> Self {
        for key in &other.keys {
            if !self.keys.contains(key) {
                self.keys.insert(key.clone());
            }
        }
        Self {
            zoom: self.zoom || other.zoom,
            keys: self.keys,
            geometry_type: self.geometry_type || other.geometry_type,
            whole_feature: self.whole_feature || other.whole_feature,
            geometry: self.geometry || other.geometry,
        }
    }

    pub(crate) fn reads_features(&self) -> bool {
        self.whole_feature || self.geometry_type || !self.keys.is_empty()
    }
}

/// Each `let` can double a text, or the time that its body takes.
fn check_depth(json: &Json) -> Result<(), String> {
    const MAX_DEPTH: u32 = 64;
    const MAX_LETS: u32 = 12;
    fn fits(json: &Json, depth: u32, lets: u32) -> bool {
        let lets = lets + u32::from(json[0] == "let");
        let mut inner = json
            .as_array()
            .into_iter()
            .flatten()
            .chain(json.as_object().into_iter().flat_map(|members| members.values()));
        depth <= MAX_DEPTH && lets <= MAX_LETS && inner.all(|item| fits(item, depth + 1, lets))
    }
    fits(json, 0, 0).then_some(()).ok_or_else(|| {
        format!("it is nested more than {MAX_DEPTH} deep, or in more than {MAX_LETS} `let`s")
    })
}

/// Parses an expression, and checks that it gives the `type` in `spec`.
pub(crate) fn check(json: &Json, spec: &Json) -> Result<Expr, maplibre_expr::ParseError> {
    maplibre_expr::typecheck(
        &maplibre_expr::parse(json)?,
        type_of(spec).as_ref(),
        spec["type"] == "string",
    )
}

fn type_of(spec: &Json) -> Option<Type> {
    let named = |name: &Json| match name.as_str()? {
        "number" => Some(Type::Number),
        "boolean" => Some(Type::Boolean),
        "string" | "enum" => Some(Type::String),
        "color" => Some(Type::Color),
        "formatted" => Some(Type::Formatted),
        "resolvedImage" => Some(Type::ResolvedImage),
        "padding" => Some(Type::Padding),
        "numberArray" => Some(Type::NumberArray),
        "colorArray" => Some(Type::ColorArray),
        _ => None,
    };
    let length = spec["length"].as_u64().map(|length| length as usize);
    named(&spec["type"]).or_else(|| Some(Type::array(named(&spec["value"])?, length)))
}
