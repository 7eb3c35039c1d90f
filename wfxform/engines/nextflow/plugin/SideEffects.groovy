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
import nextflow.processor.TaskContext
import nextflow.processor.TaskPath
import nextflow.processor.TaskProcessor
import nextflow.script.ScriptMeta
import nextflow.script.WorkflowMetadata
import org.codehaus.groovy.runtime.DefaultGroovyMethods
import org.codehaus.groovy.runtime.StringGroovyMethods

/**
 * Refuses a pipeline's code that may not be called once more than a plain run calls it.
 *
 * Its compiled code is read, with that of the closures and functions that it uses. It may call
 * only what computes or reads, and may reach no object that could change but its `Copies`.
 */
class SideEffects {
    private static final Set<String> HARMLESS = [String, List, Map, Integer, Math, BigDecimal, Matcher, Pattern, Path,
        DefaultGroovyMethods, StringGroovyMethods].collectMany { it.methods*.name }.toSet() + names('''
        call doCall getenv _env _file _files eval stdout tuple record groupKey file files error template exists lastModified readLines countLines
        countFasta countFastq splitCsv splitText div multiply minus plus parseDouble parseFloat parseLong
        parseBoolean trace debug info warn applyPathEscapeAware compareEqual compareLessThan compareLessThanEqual
        compareGreaterThan compareGreaterThanEqual''') - names('''print println printf sleep use wait notify notifyAll register
        runAfter addShutdownHook invokeMethod metaClass setMetaClass getMetaClass mixin newInstance withTraits''')
    private static final Pattern GETTER = ~/(get(?!And)|is|to)[A-Z]\w*/
    private static final Pattern KNOWN_CLASS = ~/java\.(util|math|time|text)\..*|java\.lang\.(?!Process|Thread|Runtime$)\w+|java\.nio\.file\.Path|groovy\.lang\.\w+|org\.codehaus\.groovy\..*|nextflow\.(Nextflow|(ast|util|script|extension|exception)\..*)/
    private static final Set<String> FILE_PROPERTIES = names 'text bytes permissions lastModified readable writable executable'
    private static final Set<String> APPENDING = names 'leftShift append'
    private static final Set<String> WAYS_TO_A_FILE = names 'file files resolve resolveSibling div toRealPath toAbsolutePath toFile toPath'

    private final Session session
    private final Set<String> seen = [], calls = [], variables = []
    /** What it reaches other than through its context. */
    private final List uncopied = []
    private boolean setsReference, setsVariable

    private SideEffects(Session session) { this.session = session }

    /** An operator's closure, with copies of the variables that it names. */
    static Closure isolated(Closure code, Session session, String what) {
        refusing(what) {
            def found = new SideEffects(session)
            found.read(code.getClass().name, null, code.thisObject, false)
            if (found.appends()) refuse('uses `<<` or `append`')
            if (found.setsReference && captured(code)) refuse("may change `${captured(code).keySet()[0]}`")
            Closure copy = Copies.detached(code)
            copy.resolveStrategy = Closure.DELEGATE_FIRST
            copy.delegate = new Binding()
            for (String name in found.variables.collect { it.tokenize('.')[0] }.unique()) {
                try {
                    def value = code.getProperty(name)
                    copy.delegate.setVariable(name, name == 'params' ? Copies.partial(value) : Copies.whole(value))
                } catch (MissingPropertyException ignored) {
                    continue  // The call itself fails if it gets that far.
                }
            }
            return copy
        }
    }

    /** The directives, inputs, outputs and `when` that the process's definition has, and perhaps its script. */
    static SideEffects checkProcess(TaskProcessor process, Session session, boolean withScript) {
        Closure body = process.taskBody.closure, definition = body.owner
        refusing("${withScript ? 'the script' : 'a declaration'} of ${process.name.tokenize(':')[-1]}") {
            def found = new SideEffects(session)
            // One is never called in advance, and the other is read last.
            found.seen.addAll([process.config.get('errorStrategy'), body].findAll { it instanceof Closure }*.getClass()*.name)
            found.instructions(definition.getClass().name, null).classes.each { found.readNested(it, body.thisObject, false) }
            if (withScript) {
                // A file that only a declaration names, such as a Conda environment, is not the script's.
                if (!found.setsVariable) found = new SideEffects(session)
                found.read(body.getClass().name, null, body.thisObject, false)
            } else if (found.appends()) {
                refuse('uses `<<` or `append`')
            }
            captured(definition).each { name, value -> if (found.setsReference || !Copies.isFixed(value)) refuse("may change `${name}`") }
            found.uncopied.addAll(captured(definition).values())
            return found
        }
    }

    /** Code may append to a list or a text, if it has no way to a file but its staged inputs' names. */
    void checkAppending(TaskContext context, String what) {
        if (!appends()) return
        List named = variables.collect { String name ->
            def (variable, key) = name.tokenize('.')
            def value = context.get(variable)
            variable == 'task' ? value.ext.with { ext -> ext.keySet().collect { ext.get(it) } } : key && value instanceof Map ? value[key] : value
        }
        refusing(what) {
            Copies.map([named, uncopied]) {
                boolean isFile = it instanceof File || it instanceof WorkflowMetadata || it instanceof Path && it !instanceof TaskPath
                if (isFile) refuse('uses `<<` or `append` where it has a file')
            }
            if (calls.any { it in WAYS_TO_A_FILE }) refuse('uses `<<` or `append` where it has a file')
        }
    }

    private boolean appends() { calls.any { it in APPENDING } }

    /** A template is not compiled until it is filled in, so its text is read. */
    static void checkTemplate(String text, String mark, String what) {
        refusing(what) {
            for (String code in (text =~ /(?<!\\)${Pattern.quote(mark)}\{([^}]*)/).collect { it[1] }) {
                code = code.replaceAll(/'[^']*'|"[^"]*"/, "'")
                if (code =~ /<<|\b(new|append)\b|\.\w+\s*\+?=[^=~]/) refuse("has the placeholder `${code.readLines()[0]}`")
                (code =~ /(\w+)\s*[({']/).each { checkCall(it[1]) }
            }
        }
    }

    private static Object refusing(String what, Closure work) {
        try {
            return work.call()
        } catch (Refusal found) {
            throw new Unforeseeable("${what} ${found.message}, so it is not run in advance")
        }
    }

    private static Map<String, Object> captured(Closure code) {
        code.getClass().declaredFields.findAll { it.type == Reference }.collectEntries { field ->
            field.accessible = true
            [field.name, field.get(code).get()]
        }
    }

    private Instructions instructions(String className, String method) {
        byte[] compiled = CompiledCode.of(className, session)
        if (compiled == null) refuse('comes from outside the pipeline\'s scripts')
        def found = new Instructions(method ?: 'doCall')
        new ClassReader(compiled).accept(found, ClassReader.SKIP_DEBUG)
        return found
    }

    private void readNested(String className, Object script, boolean isInFunction) {
        if (className.contains('_closure') && seen.add(className)) read(className, null, script, isInFunction)
    }

    /** One method of a class, or those that a closure's class has for its code. */
    private void read(String className, String method, Object script, boolean isInFunction) {
        Instructions found = instructions(className, method)
        if (found.isIndirect) refuse('calls a method by a computed name')
        // Elsewhere a name without `def` goes to the copies.
        if (found.assigned && isInFunction) refuse("sets `${found.assigned[0]}` without `def`")
        if (found.ofScript || 'binding' in found.variables) refuse("may change `${found.ofScript[0] ?: 'binding'}`")
        (found.written + found.assigned + ('putAt' in found.calls ? found.texts : [])).each { if (it in FILE_PROPERTIES) refuse("sets `${it}`") }
        setsReference |= found.setsReference
        setsVariable |= found.assigned as boolean
        calls.addAll(found.calls)
        if (Path.name in found.classes) calls << 'toPath'
        if (isInFunction) found.variables.each { checkGlobal(it, script) } else variables.addAll(found.variables)
        for (String used in found.classes) {
            readNested(used, script, isInFunction)
            if (!used.contains('_closure') && used != script.getClass().name && !KNOWN_CLASS.matcher(used).matches()) refuse("uses the class ${used}")
        }
        for (String name in found.calls) {
            def function = script instanceof nextflow.script.BaseScript ? ScriptMeta.get(script)?.getFunction(name) : null
            def home = function ? function.@target : script.getClass().declaredMethods.any { it.name == name } ? script : null
            String own = function ? function.@name : name
            if (home == null) checkCall(name)
            else if (seen.add("${home.getClass().name}.${own}".toString())) read(home.getClass().name, own, home, true)
        }
    }

    private static void checkCall(String name) {
        if (name !in HARMLESS && !GETTER.matcher(name).matches()) refuse("calls `${name}`")
    }

    /** A function finds its script's own variables, and no copies. */
    private void checkGlobal(String name, Object script) {
        def (variable, key) = name.tokenize('.')
        def value = script.binding.variables[variable]
        if (key && value instanceof Map) value = value.containsKey(key) ? value[key] : null
        if (!Copies.isFixed(value)) refuse("may change `${name}`")
        uncopied << value
    }

    private static void refuse(String deed) { throw new Refusal(deed) }

    private static Set<String> names(String text) { text.tokenize() as Set }

    @groovy.transform.InheritConstructors
    private static class Refusal extends Exception {}

    /** What some methods of one class name. Groovy compiles each call to an `invokedynamic`. */
    @groovy.transform.CompileStatic
    private static class Instructions extends ClassVisitor {
        private static final int ON_THIS = 8

        final Set<String> calls = [], classes = [], texts = []
        /** One entry of `params` is given as `params.name`. */
        final List<String> variables = []
        /** Variables, other objects' properties, and what belongs to the script itself. */
        final List<String> assigned = [], written = [], ofScript = []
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
            private boolean holdsParams
            /** Where to note an assignment to what is on the stack, and to what was there before `lastText`. */
            private List<String> target, lastTarget

            Body(Instructions found) {
                super(Opcodes.ASM9)
                this.found = found
            }

            void visitLdcInsn(Object value) {
                holdsParams = false
                lastTarget = target
                target = null
                if (value instanceof String) found.texts << (lastText = (String) value)
                if (value instanceof Type) found.classes << ((Type) value).className.replace('[]', '')
            }

            void visitVarInsn(int opcode, int slot) {
                holdsParams = false
                target = slot == 0 ? found.assigned : null
            }

            void visitTypeInsn(int opcode, String type) {
                if (opcode == Opcodes.NEW) found.classes << type.replace('/', '.')
            }

            /** A function reaches a script's `@Field` directly. */
            void visitFieldInsn(int opcode, String owner, String name, String descriptor) {
                boolean isOfInstance = opcode == Opcodes.GETFIELD || opcode == Opcodes.PUTFIELD
                if (isOfInstance && !owner.contains('_closure')) found.ofScript << name
            }

            void visitInvokeDynamicInsn(String kind, String descriptor, Handle bootstrap, Object... arguments) {
                String name = (String) arguments[0]
                boolean isVariable = kind == 'getProperty' && ((int) arguments[1] & ON_THIS)
                if (kind == 'invoke') found.calls << name
                else if (isVariable) found.variables << name
                else if (kind == 'getProperty' && holdsParams) found.variables[-1] = 'params.' + name
                holdsParams = isVariable && name == 'params'
                target = null
            }

            void visitMethodInsn(int opcode, String owner, String name, String descriptor, boolean isInterface) {
                holdsParams = false
                target = name == 'getThisObject' ? found.ofScript : null
                if (owner == 'groovy/lang/Reference' && name == 'set') found.setsReference = true
                if (!owner.endsWith('/ScriptBytecodeAdapter')) return
                if (name.startsWith('set')) (lastTarget == null ? found.written : lastTarget) << lastText
                else if (name == 'invokeMethod0SpreadSafe') found.calls << lastText
                else if (name.startsWith('invoke') || name == 'getMethodPointer') found.isIndirect = true
            }
        }
    }
}
