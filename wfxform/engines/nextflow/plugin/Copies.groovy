package wfxform

import groovy.transform.CompileStatic
import java.nio.file.Path
import java.util.regex.Pattern
import nextflow.extension.GroupKey
import nextflow.processor.TaskConfig
import nextflow.processor.TaskContext
import nextflow.processor.TaskProcessor

/**
 * Code that is run in advance gets a copy of each object that it could change.
 *
 * No list of the methods that change an object would be complete, so none is kept.
 */
@CompileStatic
class Copies {
    private static final List<Class> FIXED = [String, GString, Boolean, Character, Path, File, Pattern, Enum, Range] as List<Class>
    private static final Pattern FIXED_NAME = ~/java\.(lang|math)\.(?!StringBu)\w+|java\.time\..*|nextflow\.(util\.(MemoryUnit|Duration)|script\.WorkflowMetadata|secret\..+|NextflowMeta)/
    private static final Set<String> KEPT_CLASSES = ['ArrayBag', 'ArrayTuple', 'BlankSeparatedList', 'ConfigList', 'HashBag', 'RecordMap'] as Set<String>

    static boolean isFixed(Object value) {
        value == null || FIXED.any { it.isInstance(value) } || FIXED_NAME.matcher(value.getClass().name).matches()
    }

    /** `leaf` is given each part that is neither a map nor a collection. */
    static Object map(Object value, Closure leaf) {
        if (value instanceof GroupKey) return new GroupKey(map(value.groupTarget, leaf), (int) value.groupSize)
        Object parts
        if (value instanceof Map) {
            parts = ((Map) value).collectEntries { key, entry -> [(map(key, leaf)): map(entry, leaf)] }
        } else if (value instanceof Collection && value !instanceof Range) {
            parts = ((Collection) value).collect { map(it, leaf) }
        } else {
            return leaf.call(value)
        }
        if (value.getClass().simpleName in KEPT_CLASSES) return value.getClass().newInstance([parts] as Object[])
        value instanceof Set ? new LinkedHashSet((List) parts) : parts
    }

    static Object whole(Object value) {
        map(value) { part ->
            if (isFixed(part)) return part
            throw new Unforeseeable("code before it could change a ${part.getClass().simpleName}, so it is not run in advance")
        }
    }

    /** What cannot be copied is left out, since most of it is never used. */
    static Object partial(Object value) { map(value) { isFixed(it) ? it : null } }

    /** The closure with variables of its own, in place of those that it shares with its script. */
    static Closure detached(Closure code) {
        Closure copy = (Closure) code.clone()
        for (field in code.getClass().declaredFields.findAll { it.type == Reference }) {
            field.accessible = true
            field.set(copy, new Reference(whole(((Reference) field.get(code)).get())))
        }
        return copy
    }

    static Map globalsOf(TaskProcessor processor) {
        (Map) partial(processor.ownerScript.binding.variables.findAll { !isFixed(it.value) })
    }

    /** Directives, templates and outputs find every name in the context, and `task` is the config. */
    @groovy.transform.CompileDynamic
    static TaskContext contextFor(TaskProcessor processor, TaskConfig config, Map variables) {
        for (String name in config.keySet().toList()) {
            def value = config.getRawValue(name)
            config.put(name, map(name == 'ext' ? value.getTarget() : value) { it instanceof Closure ? detached(it) : name == 'ext' ? partial(it) : it })
        }
        def context = new TaskContext(processor, variables)
        config.setContext(context)
        return context
    }
}
