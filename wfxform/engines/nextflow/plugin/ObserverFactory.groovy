package wfxform

import nextflow.Session
import nextflow.trace.TraceObserverFactoryV2
import nextflow.trace.TraceObserverV2

/** The plugin's one extension. */
class ObserverFactory implements TraceObserverFactoryV2 {
    Collection<TraceObserverV2> create(Session session) {
        Map settings = System.getProperties().remove('wfxform.settings')
        try {
            // Pipelines publish their command line and configs, which must be those of a plain run.
            session.commandLine = session.commandLine?.replaceFirst(/ -[cC] \S*\/wfxform\/early\.config(?= )/, '')
            session.configFiles = session.configFiles?.findAll { !it.endsWith('wfxform/early.config') }
            if (session.preview || session.stubRun) return []
            if (session.workDir.fileSystem != java.nio.file.FileSystems.default)
                throw new Unforeseeable('its work directory is not on a filesystem')
            CompiledCode.listen(session)
            return [new Observer(session, settings)]
        } catch (Throwable error) {
            Observer.sayPlain(error)
            return []
        }
    }
}
