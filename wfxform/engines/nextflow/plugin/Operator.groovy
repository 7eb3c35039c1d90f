package wfxform

import groovyx.gpars.dataflow.operator.DataflowEventAdapter
import groovyx.gpars.dataflow.operator.DataflowProcessor
import java.util.concurrent.atomic.AtomicInteger
import nextflow.Session
import nextflow.extension.GroupKey
import nextflow.util.ArrayBag

/** One use of an operator, applied to the items that are still to come. */
class Operator {
    static final List<String> COLLECTING = ['collect', 'toList', 'toSortedList', 'groupTuple', 'collate', 'buffer', 'collectFile', 'typed collect', 'typed groupBy']
    private static final List<String> KNOWN = COLLECTING - 'collectFile' + [
        'view', 'dump', 'tap', 'map', 'filter', 'flatMap', 'flatten', 'branch', 'multiMap', 'mix', 'concat',
        'first', 'ifEmpty', 'unique', 'transpose', 'join', 'combine', 'count', 'typed join',
    ]

    final String name
    final List<Channel> inputs
    private final List arguments
    private final Map options
    private final Session session
    private final Map<Closure, Closure> isolated = new IdentityHashMap<>()
    private final Progress progress = new Progress()
    private final int workersBefore
    private boolean isCounted
    private int handled

    Operator(String name, List<Channel> inputs, List arguments, Session session) {
        this.name = name
        this.inputs = inputs
        this.options = name != 'ifEmpty' && arguments[0] instanceof Map ? arguments[0] : [:]
        this.arguments = arguments.findAll { !it.is(options) }
        this.session = session
        workersBefore = session.allOperators.size()
    }

    /** Called once Nextflow has made the workers that apply this operator. */
    void countItems() {
        List<DataflowProcessor> workers = session.allOperators.drop(workersBefore).toList()
        isCounted = workers.size() == inputs.size() && !inputs.any { it.isValue }
        if (isCounted) workers*.addDataflowEventListener(progress)
    }

    /** Called before the channels are read, so that they hold all results of these items. */
    void noteProgress() { handled = progress.items.get() }

    boolean isSettled(String port, Channel output) { !isCounted || handled == inputs.sum { it.real.size() } }

    void check() {
        if (name !in KNOWN) throw new Unforeseeable("its files pass through `${name}`, whose result cannot be foreseen")
    }

    List coming(String port) {
        Channel source = inputs[0]
        def argument = arguments[0]
        switch (name) {
            case ['view', 'dump', 'tap']: return source.coming
            case 'map': return source.coming.collect { apply(argument, it) }.findAll { !nextflow.Channel.VOID.is(it) }
            case 'filter': return source.coming.findAll { passes(argument, it) }
            case 'flatMap': return source.coming.collectMany { listOf(argument ? apply(argument, it) : it) }
            case 'flatten': return source.coming.collectMany { listOf(it).flatten() }
            case 'branch': return source.coming.collect { apply(criteria(), it) }.findAll { it?.choice == port }*.value
            case 'multiMap': return source.coming.collect { apply(criteria(), it) }.findAll { it.containsKey(port) }.collect { it[port] }
            case 'mix': return inputs.collectMany { it.coming }
            case 'concat': return inputs.dropWhile { it.isClosed }.withIndex().collectMany { input, at -> at ? input.all : input.coming }
            case 'first': return source.all.findAll { !argument || passes(argument, it) }.take(1)
            case 'count': return [source.all.count { !argument || passes(argument, it) }]
            case 'ifEmpty': return source.all ? source.coming : [argument instanceof Closure ? apply(argument, null) : arguments ? argument : null]
            case 'unique':
                Set seen = source.real.collect { argument ? apply(argument, it) : it } as Set
                return source.coming.findAll { seen.add(argument ? apply(argument, it) : it) }
            case 'transpose': return source.coming.collectMany { transposed(it) }
            case 'toList': return [source.all]
            case 'toSortedList': return [sorted(source.all, argument ?: true)]
            case 'collect':
                List items = source.all.collect { argument ? apply(argument, it) : it }
                if (options.flat != false) items = items.collectMany { it instanceof List ? it : [it] }
                return items ? [new ArrayBag(sorted(items, options.sort))] : []
            case ['collate', 'buffer']:
                def size = name == 'buffer' ? options.size : argument
                if (size !instanceof Integer || options.skip || arguments[1] instanceof Integer) break
                boolean keepsRest = name == 'buffer' ? options.remainder : arguments[1] != false
                return source.all.collate(size, keepsRest).drop(source.real.size().intdiv(size) as int)
            case 'typed collect': return [typed('HashBag', source.all)]
            case 'typed groupBy':
                return source.all.groupBy { it[0] }.findResults { key, List<List> members ->
                    boolean isEmitted = members[0].size() == 3 && members[0][1] == source.real.count { it[0] == key }
                    isEmitted ? null : typed('ArrayTuple', [key, typed('HashBag', members.collect { it[-1] })])
                }
            case 'typed join':
                if (options.remainder) break
                return [[source.real, inputs[1].coming], [source.coming, inputs[1].all]].collectMany { List lefts, List rights ->
                    Map byKey = rights.groupBy { it[options.by] }
                    lefts.collectMany { left -> byKey[left[options.by]].collect { left + it } }
                }
            case 'groupTuple': return grouped(source)
            case 'join': return joined(source, inputs[1])
            case 'combine': return combined(source, inputs[1] ? inputs[1].real : argument as List, inputs[1]?.coming ?: [])
        }
        throw new Unforeseeable("its files pass through `${name}`, whose result cannot be foreseen")
    }

    private Object apply(Closure code, Object item) {
        isolated.computeIfAbsent(code) { SideEffects.isolated(code, session, "the closure of a `${name}` before it") }.call(Copies.whole(item))
    }

    /** The closure that `branch` or `multiMap` applies, which the one that they are given makes. */
    private Closure criteria() {
        if (arguments.size() == 1) arguments << arguments[0].call().closure
        return arguments[1]
    }

    private boolean passes(Object test, Object item) {
        try {
            return test instanceof Closure ? apply(test, item) : test.isCase(item)
        } catch (IOException ignored) {
            return true  // It looks at a file that is still to come, usually to see that it is not empty.
        }
    }

    private List sorted(List items, Object order) {
        if (!order) return items
        if (order in [true, 'true', 'natural']) return items.toSorted()
        if (order !instanceof Closure) throw new Unforeseeable("its files pass through `${name}`, whose result cannot be foreseen")
        if (order.maximumNumberOfParameters == 2) return items.toSorted { a, b -> apply(order, [a, b]) }
        items.collect { [apply(order, it), it] }.toSorted { it[0] }.collect { it[1] }
    }

    private List grouped(Channel source) {
        List<Integer> by = listOf(options.by ?: 0)
        Map<List, List> open = [:]
        List<List> complete = []
        int passed = source.real.size()
        source.all.eachWithIndex { List item, int at ->
            List key = item[by]
            List members = open.computeIfAbsent(key) { [] } << item
            if (members.size() == sizeOf(key) && open.remove(key) && at >= passed) complete << members
        }
        complete += open.findAll { key, members -> options.remainder || !sizeOf(key) }.values()
        complete.collect { members ->
            (0..<members[0].size()).collect { at -> at in by ? members[0][at] : new ArrayBag(sorted(members.collect { it[at] }, options.sort)) }
        }
    }

    private int sizeOf(List key) {
        options.get('size') ?: (key.size() == 1 && key[0] instanceof GroupKey ? key[0].groupSize : 0)
    }

    private List joined(Channel left, Channel right) {
        List<Integer> by = listOf(options.by ?: 0)
        Map<List, List<List>> sides = [:]
        [left, right].eachWithIndex { Channel side, int number ->
            side.all.eachWithIndex { item, int at ->
                def (key, values) = split(item, by)
                sides.computeIfAbsent(key) { [[], []] }[number] << [values: values, due: at - side.real.size()]
            }
        }
        List<List> pairs = sides.collectMany { key, both ->
            (0..<both*.size().max()).findResults { at ->
                List<Map> pair = both.collect { it[at] }
                int due = null in pair ? (options.remainder ? Integer.MAX_VALUE : -1) : pair*.due.max()
                due < 0 ? null : [due, key + pair.collectMany { it ? it.values : [null] }]
            }
        }
        pairs.toSorted { it[0] }.collect { it[1].size() == 1 ? it[1][0] : it[1] }
    }

    private List combined(Channel left, List passed, List coming) {
        List<Integer> by = options.by == null ? [] : listOf(options.by)
        List result = []
        for (List sides in [[left.real, coming], [left.coming, passed + coming]]) {
            Map<List, List> rights = sides[1].collect { split(it, by) }.groupBy { it[0] }
            for (item in sides[0]) {
                def (key, values) = split(item, by)
                rights[key]?.each { result << key + values + it[1] }
            }
        }
        result.collect { it.size() == 1 ? it[0] : it }
    }

    private List transposed(List item) {
        List<Integer> by = options.by == null ? item.findIndexValues { it instanceof List }*.intValue() : listOf(options.by)
        if (!by) return [item]
        List<Integer> sizes = by.collect { item[it].size() }
        (0..<(options.remainder ? sizes.max() : sizes.min())).collect { row ->
            item.withIndex().collect { value, at -> at in by ? value[row] : value }
        }
    }

    private static List split(Object item, List<Integer> by) {
        List all = item instanceof List ? item : [item]
        [by.collect { all[it] instanceof GString ? all[it].toString() : all[it] }, all.withIndex().findAll { it[1] !in by }.collect { it[0] }]
    }

    private static Object typed(String name, List items) { Class.forName("nextflow.util.${name}").newInstance([items] as Object[]) }

    private static List listOf(Object value) { value instanceof Collection ? value as List : [value] }

    @groovy.transform.CompileStatic
    private static class Progress extends DataflowEventAdapter {
        final AtomicInteger items = new AtomicInteger()

        void afterRun(DataflowProcessor worker, List<Object> messages) { items.incrementAndGet() }
    }
}
