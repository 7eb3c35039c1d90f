package wfxform

import java.nio.file.Path
import nextflow.Session
import nextflow.processor.ErrorStrategy
import nextflow.processor.LocalPollingMonitor
import nextflow.processor.TaskId
import nextflow.processor.TaskProcessor
import nextflow.processor.TaskRun
import nextflow.processor.TaskStartParams
import nextflow.script.ScriptType
import nextflow.script.params.DefaultInParam
import nextflow.script.params.EachInParam

/** The tasks of one process: those that Nextflow has made, and those that it is expected to. */
class ProcessTasks {
    final TaskProcessor processor
    final List<Channel> inputs
    /** Why the last forecast failed. */
    String obstacle = ''
    /** It collects nothing, and starts early only to read its input as a stream. */
    boolean isChained
    /** Shell code that adopts an early run. Set once this process has had one. */
    volatile String hook = ''

    private final Dataflow dataflow
    private final Session session
    private final List parameters
    private final Outputs outputs
    private final Map<Integer, TaskRun> real = new TreeMap<>()
    private final Map<Integer, Integer> submissions = [:]
    private Map<String, TaskRun> foreseen = [:], foreseenBefore = [:]
    private List<TaskRun> unfinished, emitted
    private List<Operator> collectors
    private Map globals
    private SideEffects effects

    ProcessTasks(TaskProcessor processor, Dataflow dataflow, Session session) {
        this.processor = processor
        this.dataflow = dataflow
        this.session = session
        def declared = processor.config.getInputs()
        parameters = (declared instanceof List ? declared : declared.params).findAll { it !instanceof DefaultInParam }
        inputs = parameters.collect { dataflow.channel(declared instanceof List ? it.inChannel : it.channel) }
        outputs = new Outputs(processor)
        outputs.declared.each { if (it.outChannel != null) dataflow.channel(it.outChannel).comesFrom(this, it) }
    }

    /** The collecting operators whose result reaches this process with no other in between. */
    List<Operator> collectors() {
        if (collectors == null) {
            collectors = Dataflow.upstream(inputs) { it.origin instanceof Operator }*.origin.findAll { it.name in Operator.COLLECTING }
        }
        return collectors
    }

    /** Put the hook before the process's own `beforeScript`, which is no part of a task's hash. */
    void addHook() {
        def own = processor.config.get('beforeScript')
        processor.config.put('wfxformOwnScript', own)
        processor.config.put('beforeScript', new HookedScript(this))
    }

    void note(String kind, TaskRun task) {
        if (kind == 'submitted') submissions[task.index] = submissions.size()
        // An attempt's end can be reported after the next attempt has been made.
        if (kind in ['pending', 'cached']) real[task.index] = task
    }

    boolean isReal(TaskRun task) { real[task.index].is(task) }

    void forget() {
        if (foreseen) (foreseenBefore, foreseen) = [foreseen, [:]]
        unfinished = null
    }

    /** What is still to come through one output. */
    List coming(Object output) {
        if (unfinished == null) {
            unfinished = outstanding { true }
            Set<TaskRun> held = unfinished as Set
            emitted = real.values().findAll { it.canBind && it !in held }
            dataflow.unfinished.addAll(unfinished*.workDir*.toString())
        }
        TaskRun model = real.values().find { it.canBind }
        unfinished.collectMany { outputs.expected(it, output, model, ownGlobals()) }
    }

    boolean isSettled(Object output, Channel channel) {
        channel.real.size() == emitted.count { outputs.wasEmitted(it, output) }
    }

    /** The tasks that collect files of which some exist. */
    List<Forecast> forecasts() {
        if (processor.taskBody.type != ScriptType.SCRIPTLET) throw new Unforeseeable('it is Groovy that runs inside Nextflow')
        List<TaskRun> tasks = outstanding { List values ->
            isChained || Forecast.collected(values, 2).any { Forecast.directoryOf(it) !in dataflow.unfinished }
        }
        tasks.findAll { hook || !isReal(it) }.collect { new Forecast(this, it, dataflow.unfinished) }
    }

    /** The size of its executor, or 0 unless that is the local one. */
    int localCores() {
        def monitor = processor.executor.monitor
        monitor instanceof LocalPollingMonitor ? monitor.@maxCpus : 0
    }

    /** How many tasks of any process wait for a core of its executor, if that is the local one. */
    int queued() { localCores() ? processor.executor.monitor.getPendingQueue().size() : 0 }

    /** None while any task waits. A batch system does not say how many more it has. */
    int idleCores() {
        def monitor = processor.executor.monitor
        if (!monitor.respondsTo('getPendingQueue') || monitor.getPendingQueue()) return 0
        if (monitor instanceof LocalPollingMonitor) return monitor.@availCpus
        monitor.getRunningQueue().any { it.isSubmitted() } ? 0 : Integer.MAX_VALUE
    }

    /** In the order in which they are expected to end. */
    private List<TaskRun> outstanding(Closure<Boolean> isWanted) {
        List<TaskRun> tasks = []
        boolean isHeldBack = false  // Under `fair`, a task's outputs wait for those before it.
        taskInputs().eachWithIndex { List values, int at ->
            TaskRun task = real[at + 1]
            boolean isOver = task && (task.canBind || task.errorAction in [ErrorStrategy.IGNORE, ErrorStrategy.FINISH, ErrorStrategy.TERMINATE] && task.failed)
            if (isOver && !(isHeldBack && task.canBind)) return
            if (!task && isWanted(values)) task = foresee(values, at + 1)
            if (task) tasks << task
            isHeldBack = isHeldBack || (task && processor.config.getFair())
        }
        isHeldBack ? tasks : tasks.toSorted { isReal(it) ? submissions.getOrDefault(it.index, Integer.MAX_VALUE) : Integer.MAX_VALUE }
    }

    private List<List> taskInputs() {
        List<List> items = inputs*.all
        int count = items.any { !it } ? 0 : [inputs, items].transpose().findResults { it[0].isValue ? null : it[1].size() }.min() ?: 1
        List<Integer> repeated = parameters.findIndexValues { it instanceof EachInParam }*.intValue()
        (0..<count).collectMany { int at ->
            List values = items.withIndex().collect { List all, int input -> all[inputs[input].isValue ? 0 : at] }
            if (!repeated) return [values]
            values[repeated].combinations().collect { List choice ->
                values.withIndex().collect { value, int input -> input in repeated ? choice[repeated.indexOf(input)] : value }
            }
        }
    }

    /** Nextflow's own steps from a task's inputs to its script. Null if `when` forbids the task. */
    private TaskRun foresee(List values, int index) {
        String key = "${processor.name} ${index} ${values}".md5()
        if (foreseenBefore.containsKey(key)) return foreseen[key] = foreseenBefore[key]
        effects = effects ?: SideEffects.checkProcess(processor, session, true)
        TaskRun task = processor.createTaskRun(new TaskStartParams(TaskId.of(0), index))
        task.context = Copies.contextFor(processor, task.config, new HashMap(ownGlobals()))
        List given = Copies.whole(values) + [true]
        if (processor.respondsTo('resolveTaskInputs')) {
            processor.resolveTaskInputs(task, given, session.filePorter.newBatch(processor.executor.stageDir))
        } else {
            Map files = [:]
            processor.makeTaskContextStage2(task, files, processor.makeTaskContextStage1(task, files, given))
        }
        effects.checkAppending(task.context, "the script of ${processor.name.tokenize(':')[-1]}")
        if (!task.config.getWhenGuard()) return foreseen[key] = null
        checkTemplate(task)
        task.resolve(processor.taskBody)
        task.workDir = session.workDir.resolve("wf/${key[0..1]}/${key[2..-1]}")
        return foreseen[key] = task
    }

    /** Copies of the script's variables, if the process's declarations may be evaluated in advance. */
    private Map ownGlobals() {
        if (globals == null) {
            SideEffects.checkProcess(processor, session, false)
            globals = Copies.globalsOf(processor)
        }
        return globals
    }

    private void checkTemplate(TaskRun task) {
        def body = processor.taskBody
        if (!body.isShell && !body.source.contains('template')) return
        def result = nextflow.extension.Bolts.cloneWith(body.closure, task.context.clone()).call()
        if (result instanceof Path || body.isShell) {
            String mark = body.isShell ? task.config.placeholder ?: '!' : '$'
            SideEffects.checkTemplate(result instanceof Path ? result.text : result.toString(), mark, "the template of ${processor.name.tokenize(':')[-1]}")
        }
    }

    /** Nextflow calls a directive's closure with the task's context as its delegate. */
    private static class HookedScript extends Closure<String> {
        private final ProcessTasks process

        HookedScript(ProcessTasks process) {
            super(process)
            this.process = process
        }

        @groovy.transform.CompileStatic
        String doCall() {
            Object own = ((Map) ((Map) getDelegate()).get('task')).get('wfxformOwnScript')
            (process.hook + (own ?: '')) ?: null
        }
    }
}
