package dev.footfall.server;

import dev.footfall.FootfallException;
import dev.footfall.UnavailableException;
import dev.footfall.feature.Definitions;
import dev.footfall.schema.Manifest;
import dev.footfall.sql.DefinitionCompiler;
import dev.footfall.sql.ModelSource;
import dev.footfall.store.Store;
import dev.footfall.store.meta.StoredPipeline;
import java.util.HashMap;
import java.util.Map;

/** Compiles the stored pipelines' definitions. That takes seconds, so it keeps the results. */
final class CompiledPipelines {
  private final Store store;
  private final ClassLoader userCode = Thread.currentThread().getContextClassLoader();
  private final Map<String, Map.Entry<Manifest, Definitions>> compiled = new HashMap<>();
  private final Map<Manifest, FootfallException> failures = new HashMap<>();

  CompiledPipelines(Store store) {
    this.store = store;
  }

  /** Throws if the pipeline uses functions that are not on this process's class path. */
  synchronized Definitions of(StoredPipeline pipeline) {
    Manifest manifest = pipeline.manifest();
    FootfallException earlierFailure = failures.get(manifest);
    if (earlierFailure != null) {
      throw earlierFailure;
    }
    Map.Entry<Manifest, Definitions> known = compiled.get(pipeline.name());
    if (known == null || !known.getKey().equals(manifest)) {
      known = Map.entry(manifest, compile(pipeline));
      compiled.put(pipeline.name(), known);
    }
    return known.getValue();
  }

  private Definitions compile(StoredPipeline pipeline) {
    try {
      return DefinitionCompiler.compile(
          pipeline.definitions(),
          "pipeline " + pipeline.name(),
          userCode,
          ModelSource.stored(pipeline.manifest().models(), store.catalog().models()::read));
    } catch (FootfallException failure) {
      // The models are read from HBase, whose outage says nothing about the definitions.
      if (!(failure instanceof UnavailableException)) {
        failures.put(pipeline.manifest(), failure);
      }
      throw failure;
    }
  }
}
