package wfxform

import java.util.regex.Pattern
import nextflow.Session
import nextflow.extension.OpCall
import nextflow.extension.OperatorImpl
import nextflow.processor.TaskProcessor
import nextflow.script.ChannelOut

/**
 * The run's channels, and what is still to come through each.
 *
 *     tasks under way -> their likely outputs -> map, join, groupTuple -> the reducer's inputs
 *
 * What has passed through a channel is read from it. Only the rest is worked out, and no channel
 * is ever written.
 */
class Dataflow {
    /** Those that the catalogue allows a stream. The run would have to wait if it were read for them. */
    private static final Pattern STREAMING_COMMAND = ~/(?m)^[\s"']*(STAR|bedtools sort|bgzip|bwa mem|cut|featureCounts|maq mapmerge|md5sum|minimap2|paste|seqtk seq|sha256sum)\s/

    final List<TaskProcessor> processors = []
    final Map<TaskProcessor, ProcessTasks> processes = new IdentityHashMap<>()
    List<ProcessTasks> reducers = []
    /** The directories of the tasks that the current forecast waits for. */
    Set<String> unfinished
    /** Whether some of the last forecasts are those from before, since an item was in transit. */
    boolean isStale
    volatile boolean isConnected

    private final Session session
    private final Map<Object, Channel> channels = new IdentityHashMap<>()
    private Map<ProcessTasks, List<Forecast>> forecasts = [:]
    private List<Channel> followed = []
    private Throwable fault

    Dataflow(Session session) {
        this.session = session
        // Nextflow's own graph lacks the operators' arguments, and no observer is told of them.
        def registry = GroovySystem.metaClassRegistry
        OperatorImpl.instance.metaClass = new CallRecorder(registry.getMetaClass(OperatorImpl), this, false)
        // From 26.04, a typed workflow's channels have operators of their own.
        for (String name in ['ChannelImpl', 'ValueImpl']) {
            try {
                Class typed = Class.forName("nextflow.dataflow.${name}")
                registry.setMetaClass(typed, new CallRecorder(registry.getMetaClass(typed), this, true))
            } catch (ClassNotFoundException ignored) {
                break
            }
        }
    }

    Channel channel(Object end) {
        Object key = Channel.keyOf(end)
        channels[key] ?: (channels[key] = new Channel(key))
    }

    /** Made before the operator begins to read. No fault of ours may stop the pipeline. */
    Operator operatorOf(String name, Object typedChannel, Object[] arguments) {
        try {
            List given = (typedChannel == null ? [] : [typedChannel]) + arguments.collectMany { it instanceof Object[] ? it as List : [it] }
            def (ends, others) = given.collect { untyped(it) }.split { Channel.isOne(it) }
            String kind = typedChannel != null && name in ['collect', 'groupBy', 'join', 'combine'] ? "typed ${name}" : name
            return new Operator(kind, ends.collect { channel(it) }, others.findAll { it != null }, session)
        } catch (Throwable error) {
            fault = error
            return null
        }
    }

    void addOutputs(Operator operator, Object result) {
        try {
            operator.countItems()
            Map outputs = result instanceof ChannelOut ? result.names.collectEntries { [it, result.getProperty(it)] } : ['': untyped(result)]
            outputs.each { port, end -> if (Channel.isOne(end)) channel(end).comesFrom(operator, port) }
        } catch (Throwable error) {
            fault = fault ?: error
        }
    }

    private static Object untyped(Object end) { end?.getClass()?.name?.startsWith('nextflow.dataflow.') ? end.source : end }

    /** Called before any item flows. Channels that lead to no reducer are forgotten. */
    void connect(List<String> streaming) {
        isConnected = true
        if (fault) {
            channels.clear()
            throw fault
        }
        List<ProcessTasks> all = processors.collect { new ProcessTasks(it, this, session) }
        reducers = all.findAll { process -> process.collectors().any { upstream(it.inputs).any { it.origin instanceof ProcessTasks } } }
        for (ProcessTasks process : all - reducers) {
            process.isChained = streaming.any { ":${process.processor.name}".endsWith(":${it}") } ||
                STREAMING_COMMAND.matcher(process.processor.taskBody.source).find() && upstream(process.inputs).any { it.origin instanceof ProcessTasks }
            if (process.isChained) reducers << process
        }
        Set<Channel> needed = upstream(reducers.collectMany { it.inputs })
        followed = needed as List
        channels.clear()  // Its keys would keep every item of every channel in memory.
        (reducers + needed*.origin).each { if (it instanceof ProcessTasks) processes[it.processor] = it }
        reducers*.addHook()
    }

    /** Returns a number that grows whenever something has passed through a channel. */
    int readChannels() {
        followed.each { if (it.origin instanceof Operator) it.origin.noteProgress() }
        followed.sum(0) { it.read() }
    }

    List<Forecast> forecast() {
        followed*.forget()
        processes.values()*.forget()
        unfinished = [] as Set
        isStale = false
        forecasts = reducers.collectEntries { [(it): forecastsOf(it)] }
        forecasts.values().collectMany { it }
    }

    private List<Forecast> forecastsOf(ProcessTasks process) {
        if (process.isChained ? !process.hook && !process.idleCores() : !process.collectors().any { it.inputs[0].real }) return []
        try {
            // Cheaper than to find the same obstacle after all else has been worked out.
            upstream(process.inputs) { !it.isClosed }*.checkOrigin()
            return process.forecasts()
        } catch (InTransit ignored) {
            isStale = true
            return forecasts[process] ?: []
        } catch (Throwable error) {
            if (error !instanceof Unforeseeable && !process.obstacle) Observer.log.debug("No forecast of ${process.processor.name}", error)
            String said = error instanceof Unforeseeable ? error.message : "working out its inputs or its script in advance failed: ${error.cause ?: error}"
            process.obstacle = said.readLines()[0]
            return []
        }
    }

    static Set<Channel> upstream(List<Channel> start, Closure<Boolean> isWanted = { true }) {
        Set<Channel> found = [] as Set
        Deque<Channel> todo = new ArrayDeque<>(start)
        while (todo) {
            Channel next = todo.pop()
            if (isWanted(next) && found.add(next)) todo.addAll(next.origin?.inputs ?: [])
        }
        return found
    }

    private static class CallRecorder extends DelegatingMetaClass {
        private final Dataflow dataflow
        private final boolean isTyped
        private boolean isInCall

        CallRecorder(MetaClass original, Dataflow dataflow, boolean isTyped) {
            super(original)
            this.isTyped = isTyped
            this.dataflow = dataflow
        }

        @groovy.transform.CompileStatic
        Object invokeMethod(Object object, String name, Object[] arguments) {
            // Operators call each other, and the outermost call is the pipeline's.
            boolean isOperator = isTyped ? name != 'asBoolean' && !name.startsWith('get') : OpCall.current.get()?.methodName == name
            boolean isOutermost = isOperator && !isInCall && !dataflow.isConnected
            if (!isOutermost) return super.invokeMethod(object, name, arguments)
            Operator operator = dataflow.operatorOf(name, isTyped ? object : null, arguments)
            isInCall = true
            try {
                Object result = super.invokeMethod(object, name, arguments)
                dataflow.addOutputs(operator, result)
                return result
            } finally {
                isInCall = false
            }
        }
    }
}
