package wfxform

import ch.qos.logback.classic.turbo.TurboFilter
import ch.qos.logback.core.spi.FilterReply
import java.lang.management.ManagementFactory
import java.util.concurrent.CountDownLatch
import java.util.concurrent.LinkedBlockingQueue
import java.util.concurrent.TimeUnit
import nextflow.Session
import nextflow.processor.TaskProcessor
import nextflow.trace.TraceObserverV2
import nextflow.trace.event.TaskEvent
import org.slf4j.Logger
import org.slf4j.LoggerFactory

/**
 * Follows a run's tasks, and tells the coordinator which reducers are to come.
 *
 * Nextflow's threads only add to a queue. One thread of our own does the rest, so if it lags or
 * fails, the reducers run as they would have.
 */
class Observer implements TraceObserverV2 {
    static final Logger log = LoggerFactory.getLogger('nextflow.wfxform')
    private static final long TICK_MS = 250, SETTLE_MS = 20, LAST_ROUND_MS = 10_000
    // Forecasts may take this much CPU time, and then a tenth of one core.
    private static final long ALLOWANCE_NS = 5_000_000_000
    // While the local cores are too full for an early run, a rest of this many times its cost, shared
    // among those cores, follows each forecast.
    private static final long REST_FACTOR = 200, LONGEST_REST_NS = 10_000_000_000

    private final Session session
    private final Map settings
    private final Dataflow dataflow
    private final LinkedBlockingQueue<List> events = new LinkedBlockingQueue<>()
    private final CountDownLatch over = new CountDownLatch(1)
    private volatile Coordinator coordinator
    private Thread thread
    private volatile String closingLines = ''

    Observer(Session session, Map settings) {
        this.session = session
        this.settings = settings
        this.dataflow = new Dataflow(session)
    }

    static void sayPlain(Throwable error) {
        log.debug('No early start', error)
        String reason = error instanceof Unforeseeable ? error.message : "wfxform does not fit this Nextflow (${error})"
        System.err.println("wfxform: this run has no early start: ${reason.readLines()[0]}")
    }

    void onProcessCreate(TaskProcessor processor) { dataflow.processors << processor }

    void onFlowBegin() {
        try {
            dataflow.connect((settings.safeStreams ?: []) + (settings.stream ?: []))
            // After Nextflow's own last line, and not on its standard output.
            Runtime.runtime.addShutdownHook(new Thread({ System.err.print(closingLines) }))
            if (!dataflow.reducers) {
                closingLines = 'wfxform: no process of this run collects the files of other tasks.\n'
                return
            }
            thread = new Thread(this.&follow, 'wfxform')
            thread.daemon = true
            LoggerFactory.getILoggerFactory().addTurboFilter(new Silence(thread))
            thread.start()
        } catch (Throwable error) {
            sayPlain(error)
        }
    }

    void onTaskPending(TaskEvent event) { note('pending', event) }

    void onTaskSubmit(TaskEvent event) { note('submitted', event) }

    /** A batch system shows that it has room for a stream only by starting what was submitted. */
    void onTaskStart(TaskEvent event) { if (dataflow.reducers.any { it.isChained }) note('started', event) }

    void onTaskComplete(TaskEvent event) { note('ended', event) }

    void onTaskCached(TaskEvent event) { note('cached', event) }

    void onFlowComplete() {
        events << ['over']
        over.countDown()
        thread?.join(LAST_ROUND_MS)
        coordinator?.close()
    }

    private void note(String kind, TaskEvent event) {
        if (thread?.alive) events << [kind, event.handler.task, event]
    }

    private void follow() {
        try {
            List<String> alike = dataflow.reducers.findAll { it.localCores() == settings.planCores }*.processor*.name
            Map plan = ['planned', 'kept'].collectEntries { [it, alike.intersect(settings[it] ?: [])] }
            // Forecasts take time from the tasks, so none is made while no process could use one.
            boolean keepsAll = plan.kept.size() == dataflow.reducers.size()
            if (keepsAll && over.await(settings.planFor as long, TimeUnit.SECONDS)) {
                new File(settings.overlay as String, 'outcomes.json').delete()
                closingLines = 'wfxform: nothing started early, because the run given to --from had nothing to gain.\n'
                return
            }
            coordinator = new Coordinator(session, settings + plan + [elapsed: keepsAll ? settings.planFor : 0], dataflow.reducers)
            long began = System.nanoTime(), restsUntil = began
            int cores = Math.max(1, dataflow.reducers*.localCores().max())
            int itemsSeen = -1, putOff = 0
            while (true) {
                List<List> batch = [events.poll(dataflow.isStale && !coordinator.mayRest ? 3 * SETTLE_MS : TICK_MS, TimeUnit.MILLISECONDS)].findAll()
                if (batch && batch[0][0] != 'over') Thread.sleep(SETTLE_MS)
                events.drainTo(batch)
                List<TaskEvent> ended = []
                for (List event : batch) {
                    ProcessTasks process = event[1] ? dataflow.processes[event[1].processor] : null
                    process?.note(event[0], event[1])
                    if (event[0] == 'ended' && process in dataflow.reducers) ended << event[2]
                }
                if (batch.any { it[0] == 'over' }) {
                    log.debug("Full cores put off a forecast ${putOff} times")
                    closingLines = coordinator.conclude(ended)
                    return
                }
                int items = dataflow.readChannels()
                if (batch || dataflow.isStale) itemsSeen = -1
                long spent = ManagementFactory.threadMXBean.currentThreadCpuTime
                boolean rests = items != itemsSeen && coordinator.mayRest && System.nanoTime() < restsUntil && dataflow.reducers.every { it.queued() }
                if (rests) putOff++
                boolean isDue = items != itemsSeen && !rests && spent < ALLOWANCE_NS + (System.nanoTime() - began).intdiv(10)
                coordinator.update(isDue ? dataflow.forecast() : null, ended, rests)
                if (isDue) {
                    itemsSeen = items
                    long cost = ManagementFactory.threadMXBean.currentThreadCpuTime - spent
                    restsUntil = System.nanoTime() + Math.min((cost * REST_FACTOR).intdiv(cores), LONGEST_REST_NS)
                }
            }
        } catch (Throwable error) {
            log.debug('Early start has ended', error)
            closingLines = "wfxform: early start ended before the run did: ${error.toString().readLines()[0]}\n"
            coordinator?.close()
        }
    }

    /** What a script logs as it is worked out in advance, it logs again for its real task. */
    private static class Silence extends TurboFilter {
        private final Thread thread

        Silence(Thread thread) { this.thread = thread }

        @groovy.transform.CompileStatic
        FilterReply decide(org.slf4j.Marker marker, ch.qos.logback.classic.Logger logger, ch.qos.logback.classic.Level level, String format, Object[] values, Throwable error) {
            Thread.currentThread().is(thread) && !logger.is(Observer.log) ? FilterReply.DENY : FilterReply.NEUTRAL
        }
    }
}
