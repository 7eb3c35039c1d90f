package wfxform

import java.nio.file.Path
import nextflow.processor.TaskContext

/** What the outputs of a typed process call, in place of Nextflow's TaskOutputResolver. */
class TypedOutputs {
    private final TaskContext context
    private final Closure<List<Path>> find

    /** `find` gives the files for the key of a pattern, and whether that is optional. */
    TypedOutputs(TaskContext context, Closure<List<Path>> find) {
        this.context = context
        this.find = find
    }

    Path _file(Map options = [:], String key) { find.call(key, options.optional as boolean)[0] }

    Set<Path> _files(Map options = [:], String key) { find.call(key, options.optional as boolean).toSet() }

    def propertyMissing(String name) { context.getProperty(name) }

    def methodMissing(String name, Object arguments) {
        name in ['_env', 'eval', 'stdout'] ? '' : context.invokeMethod(name, arguments)
    }
}
