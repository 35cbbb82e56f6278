//! The operations that have no instruction of their own. [`Intrinsic`] documents their arguments.

use crate::{
    ArrayObject, Attributes, Builtin, Code, Descriptor, ErrorKind, Gc, Integrity, JsResult, Key, Obj, Runtime,
    StringBuilder, Symbol, Value, names,
};
use kickdown_bytecode::Intrinsic;

/// What `CheckGlobalDeclaration` is told is being declared.
const FUNCTION_DECLARATION: i32 = 1;
const LEXICAL_DECLARATION: i32 = 2;

impl Runtime {
    /// `code` is the function that holds the instruction.
    pub fn call_intrinsic(&mut self, intrinsic: Intrinsic, code: Gc<Code>, args: &[Value]) -> JsResult {
        let object = |index: usize| args[index].as_object().expect("the emitter passes an object");
        let flag = |index: usize| args[index] == Value::TRUE;
        let int = |index: usize| args[index].as_exact_int().expect("the emitter passes an integer");
        let name = |index: usize| Key::listed(args[index]);
        let done = |result: JsResult<()>| result.map(|()| Value::UNDEFINED);
        match intrinsic {
            Intrinsic::GlobalThis => Ok(self.global().into()),
            Intrinsic::ToObject => self.to_object(args[0]).map(Value::from),
            Intrinsic::Delete => {
                let (target, key) = (self.to_object(args[0])?, self.to_key(args[1])?);
                if flag(2) {
                    self.delete_or_throw(target, key).map(|()| Value::TRUE)
                } else {
                    self.delete(target, key).map(Value::from)
                }
            }
            Intrinsic::ThrowTypeError | Intrinsic::ThrowReferenceError => {
                let kind = if intrinsic == Intrinsic::ThrowTypeError { ErrorKind::Type } else { ErrorKind::Reference };
                let message = self.describe_text(args[0]);
                Err(self.throw_error(kind, &message))
            }

            Intrinsic::DeleteGlobal => {
                let (lexicals, global) = (self.global_lexicals(), self.global());
                Ok((self.find_named(lexicals, name(0)).is_none() && self.delete(global, name(0))?).into())
            }
            Intrinsic::CheckGlobalDeclaration => match self.global_declaration_error(name(0), int(1))? {
                Some((kind, message)) => Err(self.throw_error(kind, &message)),
                None => Ok(Value::UNDEFINED),
            },
            Intrinsic::DeclareGlobalVar => done(self.declare_global_var(name(0), flag(1))),
            Intrinsic::DeclareGlobalBlockFunction => match self.global_declaration_error(name(0), 0)? {
                Some(_) => Ok(Value::FALSE),
                None => self.declare_global_var(name(0), flag(1)).map(|()| Value::TRUE),
            },
            Intrinsic::DeclareGlobalFunction => done(self.declare_global_function(name(0), args[1], flag(2))),
            Intrinsic::DeclareGlobalLexical => {
                let lexicals = self.global_lexicals();
                self.init_property(
                    lexicals,
                    name(0),
                    Value::HOLE,
                    Attributes::NONE.with(Attributes::WRITABLE, !flag(1)),
                );
                Ok(Value::UNDEFINED)
            }
            Intrinsic::InitGlobalLexical => {
                let lexicals = self.global_lexicals();
                let binding = self.find_named(lexicals, name(0)).expect("it was declared");
                self.overwrite_property(lexicals, binding, args[1]);
                Ok(Value::UNDEFINED)
            }

            Intrinsic::MapArguments => {
                let (arguments, slots) = args[0].to().zip(args[2].to()).expect("the emitter's operands");
                self.map_arguments(arguments, args[1], slots);
                Ok(Value::UNDEFINED)
            }
            Intrinsic::HasBinding => self.has_binding(object(0), name(1), flag(2)).map(Value::from),
            Intrinsic::GetBinding | Intrinsic::SetBinding => {
                let (exists, strict) = (self.has_property(object(0), name(1))?, flag(args.len() - 1));
                match intrinsic {
                    _ if strict && !exists => Err(self.not_defined(name(1))),
                    Intrinsic::GetBinding if !exists => Ok(Value::UNDEFINED),
                    Intrinsic::GetBinding => self.get(object(0), name(1)),
                    _ => done(self.set_uncached(true, args[0], name(1), args[2], strict)),
                }
            }
            Intrinsic::IsEval => Ok((args[0] == self.builtin(Builtin::Eval).into()).into()),
            Intrinsic::DirectEval => match args[3].as_string() {
                Some(text) => {
                    self.eval_at(text, Some(&code.get().linked().bytecode.eval_sites[int(2) as usize]), args[1])
                }
                None => Ok(args[3]),
            },

            Intrinsic::DefineMethod | Intrinsic::DefineGetter | Intrinsic::DefineSetter => {
                let function = |wanted| (intrinsic == wanted).then_some(args[2]);
                let value = function(Intrinsic::DefineMethod);
                let descriptor = Descriptor {
                    value,
                    get: function(Intrinsic::DefineGetter),
                    set: function(Intrinsic::DefineSetter),
                    writable: value.map(|_| true),
                    enumerable: Some(flag(3)),
                    configurable: Some(true),
                };
                let key = self.to_key(args[1])?;
                done(self.define_property_or_throw(object(0), key, &descriptor))
            }
            Intrinsic::SetFunctionName => done(self.set_function_name(object(0), args[1], args[2])),
            Intrinsic::SetLiteralPrototype if args[1].is_object() || args[1].is_null() => {
                self.set_prototype_of(object(0), args[1].as_object()).map(|_| Value::UNDEFINED)
            }
            Intrinsic::SetLiteralPrototype => Ok(Value::UNDEFINED),
            Intrinsic::CopyDataProperties => done(self.copy_data_properties(object(0), args[1], &args[2..])),
            Intrinsic::TemplateObject => self.template_object(code, int(1) as usize),

            Intrinsic::AppendSpread => {
                done(self.append_spread(args[0].to().expect("the emitter passes an array"), args[1]))
            }
            Intrinsic::CallSpread => self.with_arguments(args[2], |rt, list| rt.call_at_site(args[0], args[1], list)),
            Intrinsic::ConstructSpread => {
                self.with_arguments(args[2], |rt, list| rt.construct_at_site(args[0], list, args[1]))
            }

            Intrinsic::DefineClass => self.define_class(object(0), args[1]).map(Value::from),
            Intrinsic::GetPrototypeOf => Ok(self.get_prototype_of(object(0))?.map_or(Value::NULL, Value::from)),
            Intrinsic::GetSuper => {
                let (base, key) = (self.to_object(args[0])?, self.to_key(args[1])?);
                self.get_with_receiver(base, key, args[2])
            }
            Intrinsic::SetSuper => {
                let (base, key) = (self.to_object(args[0])?, self.to_key(args[1])?);
                if !self.set_with_receiver(base, key, args[3], args[2])? && flag(4) {
                    return Err(self.type_error(format!("Cannot assign to read only property '{key}'")));
                }
                Ok(Value::UNDEFINED)
            }
            Intrinsic::SetStrictly => done(self.set_keyed(None, args[0], args[1], args[2], true)),
            Intrinsic::StoreGlobalStrictly => done(self.store_global(&crate::NamedSite::new(name(0)), args[1], true)),
            Intrinsic::NewPrivateName => Ok(self.new_symbol(args[0].as_string(), Symbol::PRIVATE).into()),
            Intrinsic::AddPrivateMethod => done(self.add_private(object(0), name(1), args[2], Attributes::NONE)),
            Intrinsic::AddPrivateAccessor => {
                let pair = self.new_accessor_pair(args[2], args[3]);
                done(self.add_private(object(0), name(1), pair.into(), Attributes::ACCESSOR))
            }

            Intrinsic::DynamicImport
            | Intrinsic::ImportMeta
            | Intrinsic::CreateGenerator
            | Intrinsic::Resumed
            | Intrinsic::ReturnedValue
            | Intrinsic::YieldUnwrapped
            | Intrinsic::Await
            | Intrinsic::AsyncResolve
            | Intrinsic::AsyncReject
            | Intrinsic::GetIterator
            | Intrinsic::GetDisposeMethod
            | Intrinsic::NewSuppressedError => (self.library.intrinsic)(self, intrinsic, args),
        }
    }

    /// <https://tc39.es/ecma262/#sec-globaldeclarationinstantiation>
    fn global_declaration_error(&mut self, name: Key, kind: i32) -> JsResult<Option<(ErrorKind, String)>> {
        let (lexicals, global) = (self.global_lexicals(), self.global());
        let existing = self.get_own_property(global, name)?;
        let is_fixed = existing.is_some_and(|property| property.configurable != Some(true));
        if self.find_named(lexicals, name).is_some() || kind == LEXICAL_DECLARATION && is_fixed {
            return Ok(Some((ErrorKind::Syntax, format!("Identifier '{name}' has already been declared"))));
        }
        let is_possible = match existing {
            _ if kind == LEXICAL_DECLARATION => true,
            None => self.is_extensible(global)?,
            Some(property) => {
                kind != FUNCTION_DECLARATION
                    || !is_fixed
                    || property.writable == Some(true) && property.enumerable == Some(true)
            }
        };
        Ok((!is_possible).then(|| (ErrorKind::Type, format!("Cannot declare global '{name}'"))))
    }

    fn declare_global_var(&mut self, name: Key, deletable: bool) -> JsResult<()> {
        let global = self.global();
        if !self.has_own_property(global, name)? && self.is_extensible(global)? {
            self.init_property(
                global,
                name,
                Value::UNDEFINED,
                Attributes::DEFAULT.with(Attributes::CONFIGURABLE, deletable),
            );
        }
        Ok(())
    }

    fn declare_global_function(&mut self, name: Key, function: Value, deletable: bool) -> JsResult<()> {
        let global = self.global();
        let descriptor = match self.get_own_property(global, name)? {
            Some(existing) if existing.configurable != Some(true) => {
                Descriptor { value: Some(function), ..Default::default() }
            }
            _ => Descriptor::new(function, Attributes::DEFAULT.with(Attributes::CONFIGURABLE, deletable)),
        };
        self.define_property_or_throw(global, name, &descriptor)
    }

    /// <https://tc39.es/ecma262/#sec-object-environment-records-hasbinding-n>
    fn has_binding(&mut self, object: Obj, name: Key, is_with: bool) -> JsResult<bool> {
        if !is_with {
            return self.has_own_property(object, name);
        } else if !self.has_property(object, name)? {
            return Ok(false);
        }
        match self.get(object, names::SYMBOL_UNSCOPABLES)?.as_object() {
            Some(blocked) => Ok(!self.get(blocked, name)?.is_truthy()),
            None => Ok(true),
        }
    }

    /// <https://tc39.es/ecma262/#sec-setfunctionname>
    fn set_function_name(&mut self, function: Obj, key: Value, prefix: Value) -> JsResult<()> {
        let (mut name, prefix, key) = (StringBuilder::new(self, 0), self.to_string(prefix)?, self.to_key(key)?);
        name.push_string(self, prefix);
        match key.as_symbol().map(|symbol| symbol.description()) {
            Some(Some(description)) if key.is_private() => name.push_string(self, description),
            Some(Some(description)) => {
                name.push_str("[");
                name.push_string(self, description);
                name.push_str("]");
            }
            Some(None) => {}
            None => name.push_units(self.to_string(key.to_value())?.units(self)),
        }
        let name = name.finish(self)?.into();
        self.define_property_or_throw(function, names::NAME, &Descriptor::new(name, Attributes::CONFIGURABLE))
    }

    fn append_spread(&mut self, array: Gc<ArrayObject>, iterable: Value) -> JsResult<()> {
        let has_room = |source: &Gc<ArrayObject>| {
            array.length() as usize + source.length() as usize <= crate::Storage::MAX_CAPACITY
        };
        match self.as_dense_array(iterable).filter(|source| source.elements_kind().is_packed()).filter(has_room) {
            Some(source) if self.iterator_cursor(iterable).is_int() => {
                array.extend_from(self, source, 0..source.length() as usize);
                Ok(())
            }
            _ => {
                let mut record = self.open_iterator(iterable)?;
                while let Some(value) = self.step_iterator(&mut record)? {
                    self.append(array, value)?;
                }
                Ok(())
            }
        }
    }

    /// <https://tc39.es/ecma262/#sec-runtime-semantics-classdefinitionevaluation>
    fn define_class(&mut self, constructor: Obj, heritage: Value) -> JsResult<Obj> {
        let ancestor = match heritage {
            Value::HOLE => self.builtin(Builtin::ObjectPrototype).into(),
            Value::NULL => Value::NULL,
            _ if heritage.is_constructor() => self.get_value(heritage, names::PROTOTYPE)?,
            _ => Value::UNDEFINED,
        };
        if !ancestor.is_object() && !ancestor.is_null() {
            let problem = if heritage.is_constructor() {
                "does not have a valid prototype property"
            } else {
                "is not a constructor or null"
            };
            let message = format!("Class extends value {} {problem}", self.describe_value(heritage));
            return Err(self.type_error(message));
        }
        if let Some(parent) = heritage.as_object() {
            self.replace_prototype(constructor, Some(parent));
        }
        let prototype = self.new_unique_object(ancestor.as_object());
        self.init_property(prototype, names::CONSTRUCTOR, constructor.into(), Attributes::HIDDEN);
        self.init_property(constructor, names::PROTOTYPE, prototype.into(), Attributes::NONE);
        Ok(prototype)
    }

    /// <https://tc39.es/ecma262/#sec-gettemplateobject>
    fn template_object(&mut self, code: Gc<Code>, index: usize) -> JsResult {
        let bytecode = &code.get().linked().bytecode;
        let cached = &code.get().linked().templates[bytecode.constant_arrays.len() + bytecode.regexps.len() + index];
        if cached.get().is_hole() {
            let (cooked, raw) = (self.new_array(&[]), self.new_array(&[]));
            for string in &bytecode.templates[index] {
                for (array, text) in [(cooked, string.cooked.as_ref()), (raw, Some(&string.raw))] {
                    let value = text.map_or(Value::UNDEFINED, |text| self.intern_text(text).into());
                    self.append(array, value)?;
                }
            }
            self.init_property(cooked.object(), names::RAW, raw.into(), Attributes::NONE);
            [raw, cooked].iter().for_each(|array| self.restrict(array.object(), Integrity::Frozen));
            cached.set(cooked.into());
            self.tenure(cooked.into());
        }
        Ok(cached.get())
    }
}
