package wfxform

import com.google.common.hash.HashCode
import com.google.gson.Gson
import java.nio.file.Path
import java.util.concurrent.ConcurrentHashMap
import nextflow.Session
import nextflow.executor.AbstractGridExecutor
import nextflow.executor.BashWrapperBuilder
import nextflow.processor.TaskHandler
import nextflow.processor.TaskRun
import nextflow.trace.event.TaskEvent

/**
 * The child process that decides on early runs: coordinator.py. Each line to it is JSON. Until it
 * answers `done`, it may ask for what only Nextflow can do: to write, submit or kill a job.
 */
class Coordinator {
    private final Gson json = new Gson()
    private final Process child
    private final Writer requests
    private final BufferedReader answers
    private final List<ProcessTasks> reducers
    private final Map<String, TaskHandler> jobs = new ConcurrentHashMap<>()
    private final File faults = File.createTempFile('wfxform', '.log')
    private List<Forecast> forecasts = []
    private boolean isBusy
    /** The local cores are too full for any early run. */
    boolean mayRest

    Coordinator(Session session, Map settings, List<ProcessTasks> reducers) {
        this.reducers = reducers
        def command = [settings.python, '-P', '-m', 'wfxform.engines.nextflow.plugin_link']
        faults.deleteOnExit()
        child = new ProcessBuilder(command).redirectError(faults).start()
        requests = child.outputStream.newWriter('UTF-8')
        answers = child.inputStream.newReader('UTF-8')
        send(settings + [
            work: session.workDir.toRealPath().toString(),
            records: nextflow.Const.appCacheDir.resolve('wfxform').toAbsolutePath().toString(),
            runName: session.runName,
            usesContainers: session.containerConfig?.isEnabled() as boolean,
        ])
    }

    /** `fresh` is null if the last forecasts stand, or if new ones are put off by a rest. */
    void update(List<Forecast> fresh, List<TaskEvent> ended, boolean isResting) {
        if (fresh != null) forecasts = fresh
        if (fresh != null || forecasts || ended || isBusy) {
            Map idleCores = reducers.findAll { it.isChained }.collectEntries { [it.processor.name, it.idleCores()] }
            Map answer = exchange([forecasts: fresh*.describe(), idleCores: idleCores, isResting: isResting, ended: ended.collect(this.&describeEnded)])
            isBusy = answer.busy
            mayRest = answer.mayRest
        }
    }

    String conclude(List<TaskEvent> ended) {
        exchange([forecasts: [], ended: ended.collect(this.&describeEnded), isOver: true]).text
    }

    /** It ends its early runs when its input ends, also if Nextflow is killed. */
    void close() {
        child.outputStream.close()
    }

    private Map describeEnded(TaskEvent event) {
        TaskRun task = event.handler.task
        Number milliseconds = task.isSuccess() ? event.trace?.get('realtime') : null
        ProcessTasks process = reducers.find { it.processor.is(task.processor) }
        new Forecast(process, task, [] as Set).describe() + [obstacle: process.obstacle, runtimeS: milliseconds?.div(1000d)]
    }

    private Map exchange(Map request) {
        send(request)
        while (true) {
            String line = answers.readLine()
            if (line == null) throw new IOException(faults.readLines().findAll().reverse()[0] ?: 'its helper was killed')
            Map order = json.fromJson(line, Map)
            if (order.verb == 'done') return order
            try {
                obey(order)
                send([error: ''])
            } catch (Exception error) {
                Observer.log.debug("Cannot ${order.verb} an early run", error)
                send([error: (error.cause?.message ?: error.message ?: error.toString()).readLines()[0]])
            }
        }
    }

    private void obey(Map order) {
        if (order.verb == 'kill') {
            jobs.remove(order.directory)?.kill()
            return
        }
        Forecast forecast = forecasts[order.forecast as int]
        TaskRun task = forecast.task
        def executor = task.processor.executor
        assert !forecast.process.isReal(task)
        Path expected = task.workDir
        try {
            task.workDir = task.config.workDir = Path.of(order.directory as String)
            task.hash = HashCode.fromString(task.workDir.name.md5())
            task.config.name = task.name
            if (order.verb == 'write') {
                forecast.process.hook = order.hook
                (executor instanceof AbstractGridExecutor ? executor.createBashWrapperBuilder(task) : new BashWrapperBuilder(task.toTaskBean())).build()
            } else {
                // Through the executor's own command and options, but unknown to its monitor.
                TaskHandler job = executor.createTaskHandler(task)
                job.submit()
                jobs[order.directory] = job
            }
        } finally {
            task.workDir = expected
        }
    }

    private void send(Map message) {
        requests.write(json.toJson(message) + '\n')
        requests.flush()
    }
}
