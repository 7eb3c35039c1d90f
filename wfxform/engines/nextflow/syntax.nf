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
        def unit = SourceUnit.create('source', next.getText('UTF-8').replaceFirst('^\uFEFF', ''))
        unit.parse()
        unit.completePhase()
        unit.convert()
        trees[next.path] = tree(unit.getAST().statementBlock)
        todo += trees[next.path][4].collect { included(it, next, main.parentFile) }.findAll()
    } catch (MultipleCompilationErrorsException failure) {
        def cause = failure.errorCollector.getSyntaxError(0)
        errors[next.path] = [cause?.line ?: 1, cause?.originalMessage ?: failure.message]
    } catch (IOException failure) {
        errors[next.path] = [1, failure.message]
    }
}
new File('syntax.json').text = groovy.json.JsonOutput.toJson([trees: trees, errors: errors])

workflow {}
