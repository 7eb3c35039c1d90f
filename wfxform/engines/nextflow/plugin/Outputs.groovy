package wfxform

import java.nio.file.FileSystems
import java.nio.file.Path
import java.util.regex.Pattern
import nextflow.processor.TaskPath
import nextflow.processor.TaskProcessor
import nextflow.processor.TaskRun
import nextflow.script.params.FileOutParam
import nextflow.script.params.TupleOutParam
import nextflow.script.params.ValueOutParam

/**
 * What a task that has not ended will probably emit.
 *
 * A pattern such as `*.bam` names no file. So a task of the same process that has succeeded is
 * the model: where its script and inputs had `s1` and this one's have `s2`, s1.bam becomes s2.bam.
 */
class Outputs {
    private static final Pattern GLOB = ~/[*?\[{]/, SEPARATOR = ~/[\s'"`;|&<>(),=]+/

    final List declared
    private final TaskProcessor processor
    private final Map<TaskRun, Map> known = new WeakHashMap<>()

    Outputs(TaskProcessor processor) {
        this.processor = processor
        def outputs = processor.config.getOutputs()
        declared = outputs instanceof List ? outputs : outputs.params
    }

    /** One item, or none if an optional output is not expected. */
    List expected(TaskRun task, Object output, TaskRun model, Map globals) {
        known.computeIfAbsent(task) { [:] }.computeIfAbsent([declared.findIndexOf { it.is(output) }, model?.index]) {
            Map own = task.context.getHolder().findAll { name, value -> name != 'task' && !value?.is(globals[name]) }
            def context = Copies.contextFor(processor, task.config.clone(), globals + Copies.partial(own))
            if (output.hasProperty('lazyValue')) {
                Map patterns = processor.config.getOutputs().files
                def typed = new TypedOutputs(context, { key, isOptional -> files(task, patterns[key].getFilePattern(context), model, isOptional) })
                def value = nextflow.extension.Bolts.resolveLazy(typed, output.lazyValue)
                return [Copies.map(value) { it instanceof TaskPath ? it.toRealPath() : it }]
            }
            List parts = output instanceof TupleOutParam ? output.inner : [output]
            List values = parts.collect { part ->
                if (part instanceof ValueOutParam) return part.resolve(context)
                if (part !instanceof FileOutParam) return model?.outputs?.get(part).with { it instanceof Path ? it.text : it }
                List<Path> files = part.getFilePatterns(context, task.workDir).collectMany { files(task, it, model, part.optional) }
                files.size() == 1 && part.isSingle() ? files[0] : files
            }
            boolean isMissing = [parts, values].transpose().any { it[0] instanceof FileOutParam && it[0].optional && !it[1] }
            isMissing ? [] : [values.size() == 1 ? values[0] : values]
        }
    }

    boolean wasEmitted(TaskRun task, Object output) {
        !(output instanceof TupleOutParam ? output.inner : [output]).any { it instanceof nextflow.script.params.OptionalParam && it.optional && !task.outputs[it] }
    }

    private List<Path> files(TaskRun task, String pattern, TaskRun model, boolean isOptional) {
        if (!isOptional && !GLOB.matcher(pattern).find()) return [task.workDir.resolve(pattern)]
        def matcher = FileSystems.default.getPathMatcher("glob:${pattern}")
        List<String> names = model ? written(model).collect { renamed(it, model, task) }.findAll { matcher.matches(Path.of(it)) } : []
        if (!names && !(model && isOptional)) {
            Set<String> staged = task.stagedInputs as Set
            names = words(task).findAll { it !in staged && !GLOB.matcher(it).find() && matcher.matches(Path.of(it)) }
        }
        if (!names && !isOptional) throw new Unforeseeable("the names that ${processor.name.tokenize(':')[-1]} gives to `${pattern}` could not be foreseen")
        names.unique().sort().collect { task.workDir.resolve(it) }
    }

    private static List<String> written(TaskRun model) {
        List<Path> files = Forecast.pathsIn(model.outputs.values()).findAll { it.startsWith(model.workDir) }
        files.collect { model.workDir.relativize(it).toString() }.findAll { !it.startsWith('.command.') }
    }

    static String renamed(String name, TaskRun model, TaskRun task) {
        Map<String, String> changes = [:]
        List<String> before = words(model), after = words(task)
        if (before.size() == after.size()) {
            if (name in before) return after[before.indexOf(name)]
            [before, after].transpose().each { pair(it[0], it[1], changes) }
        }
        model.context.getHolder().each { key, value -> if (key != 'task') pair(value, task.context.getHolder()[key], changes) }
        List<String> found = changes.keySet().findAll { it && name.contains(it) }.sort { -it.size() }
        if (!found) return name
        name.replaceAll(found.collect { whole(it) }.join('|')) { String old -> changes[old] }
    }

    /** A sample named `a` is not the second letter of `bam`. */
    private static String whole(String text) {
        def kind = { String letter -> letter ==~ /\d/ ? '\\d' : letter ==~ /[A-Za-z]/ ? '[A-Za-z]' : '(?!)' }
        "(?<!${kind(text[0])})${Pattern.quote(text)}(?!${kind(text[-1])})"
    }

    private static void pair(Object old, Object now, Map<String, String> changes) {
        if (old instanceof Path && now instanceof Path) {
            pair(old.fileName.toString(), now.fileName.toString(), changes)
        } else if (old instanceof Map && now instanceof Map) {
            old.each { key, value -> pair(value, now[key], changes) }
        } else if (old instanceof Iterable && now instanceof Iterable) {
            [old.toList(), now.toList()].transpose().each { pair(it[0], it[1], changes) }
        } else if (old != null && now != null) {
            String before = old, after = now
            while (before != after) {
                changes.putIfAbsent(before, after)
                if (!before.contains('.') || !after.contains('.')) break
                (before, after) = [before, after].collect { it.take(it.lastIndexOf('.')) }
            }
        }
    }

    private static List<String> words(TaskRun task) { SEPARATOR.split(task.script?.toString() ?: '').findAll() }
}
