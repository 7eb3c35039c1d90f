package wfxform

import java.nio.file.Files
import java.nio.file.Path
import java.util.regex.Pattern
import nextflow.executor.AbstractGridExecutor
import nextflow.file.FileHolder
import nextflow.processor.TaskRun

/** A reducer's task, as it will probably be. */
class Forecast {
    private static final Pattern TASK_DIRECTORY = ~'.*/[0-9a-f]{2}/[0-9a-f]{30}(?=/)'

    final ProcessTasks process
    final TaskRun task
    private final Set<String> unfinished

    /** `unfinished` has the directories of the tasks that have yet to succeed. */
    Forecast(ProcessTasks process, TaskRun task, Set<String> unfinished) {
        this.process = process
        this.task = task
        this.unfinished = unfinished
    }

    Map describe() {
        def executor = task.processor.executor
        def files = task.inputFiles
        def inputs = (files instanceof Map ? files.values().flatten() : files).collect { FileHolder file ->
            Path source = file.sourceObj instanceof Path ? file.sourceObj : file.storePath
            [file.stageName, source.toString(), !(directoryOf(source) in unfinished) && Files.exists(source)]
        }
        return [
            name: task.name,
            process: task.processor.name,
            code: task.source?.md5() ?: '',
            script: task.script?.toString() ?: '',
            executor: executor instanceof AbstractGridExecutor ? 'grid' : executor.name,
            isReal: process.isReal(task),
            inputs: inputs,
            collected: collected(task.inputs.values(), process.isChained ? 1 : 2)*.toString(),
            isChained: process.isChained,
            cores: task.config.getCpus(),
            queued: process.queued(),
            directory: task.workDir.toString(),
        ]
    }

    /** The files of the input that the most tasks wrote, if those are enough. */
    static List<Path> collected(Collection inputs, int fewestWriters) {
        List<Path> most = []
        int writers = fewestWriters - 1
        for (input in inputs) {
            List<Path> files = pathsIn(input).findAll { directoryOf(it) }
            int count = files.collect { directoryOf(it) }.toSet().size()
            if (count > writers) (most, writers) = [files, count]
        }
        return most
    }

    static String directoryOf(Path file) {
        def found = TASK_DIRECTORY.matcher(file.toString())
        found.lookingAt() ? found.group() : null
    }

    static List<Path> pathsIn(value) {
        if (value instanceof FileHolder) return pathsIn(value.sourceObj)
        if (value instanceof Path) return [value]
        if (value instanceof Map) return pathsIn(value.values())
        value instanceof Collection ? value.collectMany { pathsIn(it) } : []
    }
}
