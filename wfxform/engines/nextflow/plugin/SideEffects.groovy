package wfxform

import groovyjarjarasm.asm.ClassReader
import groovyjarjarasm.asm.ClassVisitor
import groovyjarjarasm.asm.Handle
import groovyjarjarasm.asm.MethodVisitor
import groovyjarjarasm.asm.Opcodes
import groovyjarjarasm.asm.Type
import java.nio.file.Path
import java.util.regex.Matcher
import java.util.regex.Pattern
import nextflow.Session
import nextflow.extension.GroupKey
import nextflow.processor.TaskProcessor
import nextflow.script.ScriptMeta
import org.codehaus.groovy.runtime.DefaultGroovyMethods
import org.codehaus.groovy.runtime.StringGroovyMethods

/**
 * Whether a pipeline's closure may be called once more than a plain run calls it.
 *
 * Its compiled code is read, with that of the closures and functions that it uses. It may call
 * only what computes or reads, and may change no object but its own and copies of its arguments.
 */
class SideEffects {
    private static final Set<String> CHANGING = names '''add addAll addFirst addLast clear compute computeIfAbsent
        computeIfPresent leftShift merge next pop push put putAll putAt putIfAbsent remove removeAll removeAt
        removeElement removeFirst removeIf removeLast retainAll reverse set shuffle sort swap unique'''
    private static final Set<String> HARMLESS = [String, List, Map, Integer, Math, BigDecimal, Matcher, Pattern, Path,
        DefaultGroovyMethods, StringGroovyMethods].collectMany { it.methods*.name }.toSet() + CHANGING + names('''
        call doCall getenv tuple record groupKey file files error template exists lastModified readLines countLines
        countFasta countFastq splitCsv splitText div multiply minus plus parseDouble parseFloat parseLong
        parseBoolean trace debug info warn applyPathEscapeAware compareEqual compareLessThan compareLessThanEqual
        compareGreaterThan compareGreaterThanEqual''') - names('''print println printf sleep use wait notify notifyAll register runAfter
        addShutdownHook invokeMethod metaClass setMetaClass getMetaClass mixin newInstance withTraits''')
    private static final Pattern GETTER = ~/(get(?!And)|is|to)[A-Z]\w*/
    private static final Pattern KNOWN_CLASS = ~/java\.(util|math|time|text)\..*|java\.lang\.(?!Process|Thread|Runtime$)\w+|java\.nio\.file\.Path|groovy\.lang\.\w+|org\.codehaus\.groovy\..*|nextflow\.(Nextflow|(ast|util|script|extension|exception)\..*)/
    private static final Set<String> FILE_PROPERTIES = names 'text bytes permissions lastModified readable writable executable'
    private static final Set<String> WAYS_TO_A_FILE = names 'file files resolve resolveSibling div toRealPath toFile'

    boolean changesObjects

    private final Session session
    private final Set<String> seen = [], calls = [], properties = []
    /** The variables from outside that it reads. */
    private final Map<String, Object> shared = [:]
    private boolean setsProperty, setsReference
    private String obstacle

    /** `process` is given for its body, whose own variables lie in the task's context. */
    SideEffects(Closure code, Session session, TaskProcessor process = null) {
        this.session = session
        try {
            readClosure(code, process)
            changesObjects = setsProperty || calls.any { it in CHANGING }
            // `<<` also appends to a file. A body's own inputs are only names.
            if ('leftShift' in calls && (!process || calls.any { it in WAYS_TO_A_FILE })) refuse('uses `<<`')
            shared.each { name, value ->
                if (value instanceof Map && name == 'params' && !setsProperty && !calls.any { it.startsWith('put') }) {
                    value.each { key, entry -> if (key in properties) checkShared("params.${key}", entry) }
                } else {
                    checkShared(name, value)
                }
            }
        } catch (Unforeseeable found) {
            obstacle = found.message
        }
    }

    void check(String what) {
        if (obstacle) throw new Unforeseeable("${what} ${obstacle}, so it is not run in advance")
    }

    /** With `mustBeWhole`, an object that cannot be copied is an obstacle. */
    static Object copy(Object value, boolean mustBeWhole, Closure leaf = null) {
        if (value instanceof GroupKey) return new GroupKey(copy(value.groupTarget, mustBeWhole, leaf), value.groupSize)
        boolean keepsClass = value.getClass().simpleName in ['ArrayBag', 'ArrayTuple', 'HashBag', 'RecordMap']
        if (value instanceof Map || value instanceof Collection) {
            def parts = value instanceof Map ? value.collectEntries { key, entry -> [(key): copy(entry, mustBeWhole, leaf)] } : value.collect { copy(it, mustBeWhole, leaf) }
            return keepsClass ? value.getClass().newInstance([parts] as Object[]) : value instanceof Set ? new LinkedHashSet(parts) : parts
        }
        if (mustBeWhole && !isFixed(value)) throw new Unforeseeable("a closure before it may change a ${value.getClass().simpleName}, so it is not run in advance")
        return leaf ? leaf.call(value) : value
    }

    private static boolean isFixed(Object value) {
        value == null || [String, GString, Boolean, Character, Path, Pattern, Enum, Closure, Range].any { it.isInstance(value) } ||
            value.getClass().name ==~ /java\.(lang|math)\.(?!StringBu)\w+|java\.time\..*|nextflow\.(util\.(MemoryUnit|Duration)|script\.WorkflowMetadata|secret\..+|NextflowMeta)/
    }

    private void checkShared(String name, Object value) {
        boolean isData = value instanceof Map || value instanceof Collection
        if (value instanceof Path ? 'leftShift' in calls : !isFixed(value) && (changesObjects || !isData)) refuse("may change `${name}`")
    }

    private void readClosure(Closure code, TaskProcessor process) {
        if (!seen.add(code.getClass().name)) return
        read(code.getClass().name, null, code.thisObject, process != null) { String name ->
            !process ? code.getProperty(name) : name in inputNames(process) ? null : process.ownerScript.binding.variables[name]
        }
        List captured = code.getClass().declaredFields.findAll { it.type == Reference }
        if (captured && setsReference) refuse("may change `${captured[0].name}`")
        captured.each { field ->
            field.accessible = true
            share(field.name, field.get(code).get())
        }
    }

    private static Set<String> inputNames(TaskProcessor process) {
        def inputs = process.config.getInputs()
        inputs instanceof List ? inputs.names : inputs.params.collectMany { it.hasProperty('components') ? it.components : [it] }*.name
    }

    private void share(String name, Object value) {
        shared[name] = value
        if (value instanceof Closure) readClosure(value, null)
    }

    /** One method of a class, or those that a closure's class has for its code. */
    private void read(String className, String method, Object script, boolean hasOwnVariables, Closure variable) {
        byte[] compiled = CompiledCode.of(className, session)
        if (compiled == null) refuse('comes from outside the pipeline\'s scripts')
        def found = new Instructions(method ?: 'doCall')
        new ClassReader(compiled).accept(found, ClassReader.SKIP_DEBUG)
        if (found.isIndirect) refuse('calls a method by a computed name')
        if (found.assigned && !hasOwnVariables) refuse("sets `${found.assigned[0]}` without `def`")
        found.written.each { if (it in FILE_PROPERTIES) refuse("sets `${it}`") }
        setsProperty |= !found.written.empty
        setsReference |= found.setsReference
        properties.addAll(found.read)
        for (String name in found.variables) {
            try {
                share(name, variable(name))
            } catch (MissingPropertyException ignored) {
                continue  // The call itself fails if it gets that far.
            }
        }
        for (String used in found.classes) {
            if (used.contains('_closure')) {
                if (seen.add(used)) read(used, null, script, hasOwnVariables, variable)
            } else if (used != script.getClass().name && !KNOWN_CLASS.matcher(used).matches()) {
                refuse("uses the class ${used}")
            }
        }
        for (String name in found.calls) {
            def function = script instanceof nextflow.script.BaseScript ? ScriptMeta.get(script)?.getFunction(name) : null
            def home = function ? function.@target : script.getClass().declaredMethods.any { it.name == name } ? script : null
            String own = function ? function.@name : name
            if (home == null) {
                if (name !in HARMLESS && !GETTER.matcher(name).matches()) refuse("calls `${name}`")
                calls << name
            } else if (seen.add("${home.getClass().name}.${own}".toString())) {
                read(home.getClass().name, own, home, false) { String global -> home.binding.variables[global] }
            }
        }
    }

    private static void refuse(String deed) { throw new Unforeseeable(deed) }

    private static Set<String> names(String text) { text.tokenize() as Set }

    /** What some methods of one class name. Groovy compiles each call to an `invokedynamic`. */
    @groovy.transform.CompileStatic
    private static class Instructions extends ClassVisitor {
        private static final int ON_THIS = 8

        final Set<String> calls = [], read = [], variables = [], classes = []
        final List<String> assigned = [], written = []
        boolean setsReference, isIndirect
        private final String method

        Instructions(String method) {
            super(Opcodes.ASM9)
            this.method = method
        }

        MethodVisitor visitMethod(int access, String name, String descriptor, String signature, String[] exceptions) {
            name == method ? new Body(this) : null
        }

        private static class Body extends MethodVisitor {
            private final Instructions found
            private String lastText

            Body(Instructions found) {
                super(Opcodes.ASM9)
                this.found = found
            }

            void visitLdcInsn(Object value) {
                if (value instanceof String) lastText = (String) value
                if (value instanceof Type) found.classes << ((Type) value).className.replace('[]', '')
            }

            void visitTypeInsn(int opcode, String type) {
                if (opcode == Opcodes.NEW) found.classes << type.replace('/', '.')
            }

            /** A function reaches a script's `@Field` directly. */
            void visitFieldInsn(int opcode, String owner, String name, String descriptor) {
                boolean isOfInstance = opcode == Opcodes.GETFIELD || opcode == Opcodes.PUTFIELD
                if (isOfInstance && !owner.contains('_closure')) found.assigned << name
            }

            void visitInvokeDynamicInsn(String kind, String descriptor, Handle bootstrap, Object... arguments) {
                if (kind == 'invoke') found.calls << (String) arguments[0]
                if (kind == 'getProperty') (((int) arguments[1] & ON_THIS) ? found.variables : found.read) << (String) arguments[0]
            }

            void visitMethodInsn(int opcode, String owner, String name, String descriptor, boolean isInterface) {
                if (owner == 'groovy/lang/Reference' && name == 'set') found.setsReference = true
                if (!owner.endsWith('/ScriptBytecodeAdapter')) return
                if (name == 'setGroovyObjectProperty') found.assigned << lastText
                else if (name.startsWith('set')) found.written << lastText
                else if (name == 'invokeMethod0SpreadSafe') found.calls << lastText
                else if (name.startsWith('invoke') || name == 'getMethodPointer') found.isIndirect = true
            }
        }
    }
}
