package wfxform

import groovyx.gpars.dataflow.DataflowBroadcast
import groovyx.gpars.dataflow.DataflowReadChannel
import groovyx.gpars.dataflow.expression.DataflowExpression
import groovyx.gpars.dataflow.operator.PoisonPill
import groovyx.gpars.dataflow.stream.DataflowStream
import groovyx.gpars.dataflow.stream.DataflowStreamReadAdapter

/** One channel: the items that have passed through it, and those that are expected to. */
class Channel {
    private static final int MOST_ITEMS = 100_000

    /** An Operator or a ProcessTasks, or null for a channel factory. */
    Object origin
    final List real = []
    final boolean isValue
    boolean isClosed

    private Object port
    private DataflowReadChannel reader
    private List coming

    Channel(Object key) {
        isValue = key instanceof DataflowExpression
        reader = isValue ? key : key instanceof DataflowStream ? new DataflowStreamReadAdapter(key) : null
    }

    static boolean isOne(Object end) { end instanceof DataflowReadChannel || end instanceof DataflowBroadcast }

    /** Until items flow, the writer and all readers of a channel are at the head of one stream. */
    static Object keyOf(Object end) {
        if (end instanceof DataflowBroadcast) end = end.createReadChannel()
        end instanceof DataflowStreamReadAdapter ? end.@head : end
    }

    void comesFrom(Object origin, Object port) {
        if (this.origin || this in origin.inputs) return
        this.origin = origin
        this.port = port
    }

    int read() {
        while (!isClosed && reader?.isBound()) {
            def item = reader.val
            isClosed = isValue || item instanceof PoisonPill
            if (item !instanceof PoisonPill) real << item
            if (real.size() > MOST_ITEMS) reader = null
        }
        return real.size() + (isClosed ? 1 : 0)
    }

    void checkOrigin() {
        if (!reader || !origin) throw new Unforeseeable('a channel before it was still open, and not fed by tasks')
        if (origin instanceof Operator) origin.check()
    }

    void forget() { coming = null }

    List getComing() {
        if (coming == null) {
            List expected = isClosed ? [] : origin.coming(port)
            if (!isClosed && !origin.isSettled(port, this)) throw new InTransit()
            coming = expected
        }
        return coming
    }

    List getAll() { real + getComing() }
}
