package wfxform

import groovy.transform.CompilationUnitAware
import groovy.transform.CompileStatic
import java.nio.file.Files
import java.nio.file.Path
import nextflow.Session
import org.codehaus.groovy.ast.ASTNode
import org.codehaus.groovy.control.CompilationUnit
import org.codehaus.groovy.control.SourceUnit
import org.codehaus.groovy.transform.ASTTransformation
import org.codehaus.groovy.transform.GroovyASTTransformation

/**
 * The bytecode of a pipeline's scripts.
 *
 * The legacy parser writes it to files. The strict one does not, so there Groovy is given a global
 * transformation, which changes nothing and only learns of each compilation.
 */
@CompileStatic
class CompiledCode {
    private static List<CompilationUnit> units = []

    /** Before the scripts are compiled. */
    static void listen(Session session) {
        if (!nextflow.NF.isSyntaxParserV2()) return
        def loader = (GroovyClassLoader) session.classLoader
        loader.addURL(CompiledCode.protectionDomain.codeSource.location)
        // That loader has its own copy of the class.
        units = (List) loader.loadClass(Listener.name).getField('UNITS').get(null)
    }

    /** Null for a class that is not of the pipeline's scripts. */
    static byte[] of(String className, Session session) {
        Path file = session.classesDir.resolve(className.replace('.', '/') + '.class')
        if (Files.isRegularFile(file)) return Files.readAllBytes(file)
        units.findResult { CompilationUnit unit -> unit.classes.find { it.name == className }?.bytes }
    }

    @GroovyASTTransformation
    static class Listener implements ASTTransformation, CompilationUnitAware {
        public static final List<CompilationUnit> UNITS = new java.util.concurrent.CopyOnWriteArrayList<>()

        void setCompilationUnit(CompilationUnit unit) {
            if (unit.getClass().name.startsWith('nextflow.')) UNITS.add(unit)
        }

        void visit(ASTNode[] nodes, SourceUnit source) {}
    }
}
