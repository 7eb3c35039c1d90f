// Write the syntax trees of a pipeline's files as JSON, for syntax.py. It parses them as Nextflow
// does, and runs none of them. A node is [kind, line, text, label, children].
import org.codehaus.groovy.ast.expr.*
import org.codehaus.groovy.ast.stmt.*
import org.codehaus.groovy.control.MultipleCompilationErrorsException
import org.codehaus.groovy.control.SourceUnit

def parts(n) {
    if (n instanceof BlockStatement) return ['block', '', n.statements]
    if (n instanceof IfStatement) return ['if', '', [n.ifBlock, n.elseBlock]]
    if (n instanceof TryCatchStatement) return ['block', '', [n.tryStatement]]
    if (n instanceof ForStatement || n instanceof WhileStatement) return ['if', '', [n.loopBlock]]
    if (n instanceof SwitchStatement) return ['if', '', n.caseStatements*.code + [n.defaultStatement]]
    if (n instanceof ExpressionStatement || n instanceof ReturnStatement) return parts(n.expression)
    if (n instanceof MethodCallExpression) return ['call', n.methodAsString, [n.objectExpression, n.arguments]]
    if (n instanceof PropertyExpression) return ['property', n.propertyAsString, [n.objectExpression]]
    if (n instanceof VariableExpression) return ['variable', n.name, []]
    if (n instanceof ConstantExpression) return ['constant', n.text, []]
    if (n instanceof GStringExpression) {
        def pieces = []
        n.strings.eachWithIndex { text, at -> pieces += [text] + n.values.drop(at).take(1) }
        return ['string', '', pieces]
    }
    if (n instanceof ClosureExpression) return ['closure', '', parts(n.code)[2]]
    if (n instanceof BinaryExpression) return ['binary', n.operation.text, [n.leftExpression, n.rightExpression]]
    if (n instanceof TernaryExpression) return ['either', '', [n.trueExpression, n.falseExpression]]
    if (n instanceof CastExpression) return ['cast', n.type.name, [n.expression]]
    if (n instanceof MapExpression) return ['map', '', n.mapEntryExpressions]
    if (n instanceof MapEntryExpression) return ['entry', n.keyExpression.text, [n.valueExpression]]
    if (n instanceof TupleExpression || n instanceof ListExpression) return ['list', '', n.expressions]
    return ['other', '', []]
}

def tree(n) {
    def found = parts(n)
    def labels = n instanceof Statement ? n.statementLabels : null
    [found[0], n.lineNumber, found[1] ?: '', labels ? labels[0] : '', found[2].collect { tree(it) }]
}

def node(kind, line, text, children = []) { [kind, line, text ?: '', '', children] }

def invoked(name, line, arguments, target = node('variable', line, 'this')) {
    node('call', line, name, [target, node('list', line, '', arguments)])
}

// Nextflow's own parser has nodes for definitions, which get the shape that Groovy gives them.
def strictTree(String text) {
    def parser = Class.forName('nextflow.script.control.ScriptParser').newInstance()
    def unit = parser.parse('source', text)
    if (unit.errorCollector.hasErrors()) throw new MultipleCompilationErrorsException(unit.errorCollector)
    def statements = { it instanceof BlockStatement ? it.statements.collect { tree(it) } : it instanceof ExpressionStatement ? [tree(it)] : [] }
    def body = { line, sections -> node('closure', line, '', sections.collectMany { label, nodes -> nodes.each { it[3] = label } }) }
    def includes = unit.AST.includes.collect { found ->
        def line = found.lineNumber
        def names = (found.hasProperty('entries') ? found.entries : found.modules).collect { node('cast', line, it.nameOrAlias, [node('variable', line, it.name)]) }
        invoked('from', line, [tree(found.source)], invoked('include', line, [node('closure', line, '', names)]))
    }
    def processes = unit.AST.processes.collect { found ->
        def line = found.lineNumber
        def inputs = found.inputs instanceof Statement ? statements(found.inputs) : found.inputs.collect { input ->
            def parts = input.hasProperty('components') ? input.components : [input]
            def files = parts.findAll { it.type.toString(false).contains('Path') }
            invoked('tuple', line, files.collect { invoked('path', line, [node('variable', line, it.name)]) })
        }
        invoked('process', line, [invoked(found.name, line, [body(line, [input: inputs, (found.type): statements(found.exec)])])])
    }
    def workflows = unit.AST.workflows.collect { found ->
        def line = found.lineNumber
        def takes = found.hasProperty('takes') ? statements(found.takes) : found.parameters.collect { node('variable', line, it.name) }
        def code = body(line, [take: takes, main: statements(found.main), emit: statements(found.emits)])
        invoked('workflow', line, [found.entry ? code : invoked(found.name, line, [code])])
    }
    node('block', 1, '', includes + processes + workflows)
}

def groovyTree(String text) {
    def unit = SourceUnit.create('source', text)
    unit.parse()
    unit.completePhase()
    unit.convert()
    tree(unit.getAST().statementBlock)
}

// With the parser that a run would use.
def isStrict = nextflow.NF.respondsTo('isSyntaxParserV2') && nextflow.NF.isSyntaxParserV2()

// `include { A } from './a'` is a call of `from`. Its last child becomes the file that is meant.
def included(node, File from, File root) {
    if (node[0] != 'call') return null
    if (node[2] != 'from') return included(node[4][0], from, root)
    def argument = node[4][1][4][0]
    def folders = [projectDir: root, baseDir: root, moduleDir: from.parentFile]
    def pieces = argument[0] == 'string' ? argument[4] : [argument]
    def name = pieces.collect { it[0] == 'constant' ? it[2] : folders[it[2]] }.join()
    if (name.startsWith('plugin/')) return null
    def path = from.toPath().resolveSibling(name).normalize().toString()
    def target = [path + '.nf', path, path + '/main.nf'].collect { new File(it) }.find { it.isFile() }
    node[4] << ['file', node[1], target?.path ?: path, '', []]
    target
}

def main = new File(System.getenv('WFXFORM_MAIN'))
def trees = [:]
def errors = [:]
def todo = [main]
while (todo) {
    def next = todo.pop()
    if (trees.containsKey(next.path) || errors.containsKey(next.path)) continue
    try {
        def text = next.getText('UTF-8').replaceFirst('^\uFEFF', '')
        trees[next.path] = isStrict ? strictTree(text) : groovyTree(text)
        todo += trees[next.path][4].collect { included(it, next, main.parentFile) }.findAll()
    } catch (MultipleCompilationErrorsException failure) {
        def cause = failure.errorCollector.getSyntaxError(0)
        errors[next.path] = [cause?.line ?: 1, cause?.originalMessage ?: failure.message]
    } catch (IOException failure) {
        errors[next.path] = [1, failure.message]
    }
}
new File('syntax.json').text = groovy.json.JsonOutput.toJson([trees: trees, errors: errors])
