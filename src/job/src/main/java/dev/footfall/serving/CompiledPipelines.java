package dev.footfall.serving;

import dev.footfall.FootfallException;
import dev.footfall.feature.Definitions;
import dev.footfall.schema.Manifest;
import dev.footfall.schema.ModelFile;
import dev.footfall.sql.DefinitionCompiler;
import dev.footfall.sql.ModelSource;
import dev.footfall.store.meta.StoredPipeline;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Compiles the stored pipelines' definitions. That takes seconds, so it keeps each pipeline's last
 * result. It is safe for use by many threads.
 */
public final class CompiledPipelines {
  /** Has either the definitions or the failure. */
  private record Result(
      Manifest manifest, @Nullable Definitions definitions, @Nullable FootfallException failure) {}

  private final Function<String, Optional<ModelFile>> modelsByHash;
  private final ClassLoader userCode;
  private final Map<String, Result> results = new ConcurrentHashMap<>();

  CompiledPipelines(Function<String, Optional<ModelFile>> modelsByHash, ClassLoader userCode) {
    this.modelsByHash = modelsByHash;
    this.userCode = userCode;
  }

  /** Throws if the pipeline uses functions that are not on this process's class path. */
  public synchronized Definitions of(StoredPipeline pipeline) {
    Result result = results.get(pipeline.name());
    if (result == null || !result.manifest().equals(pipeline.manifest())) {
      // Reading the models may fail in an outage, which says nothing about the definitions.
      result = compile(pipeline.manifest(), models(pipeline));
      results.put(pipeline.name(), result);
    }
    if (result.failure() != null) {
      throw result.failure();
    }
    return Objects.requireNonNull(result.definitions());
  }

  private ModelSource models(StoredPipeline pipeline) {
    Map<String, String> hashes = pipeline.manifest().models();
    Map<String, Optional<ModelFile>> files = new HashMap<>();
    hashes.forEach(
        (path, hash) -> {
          if (files.computeIfAbsent(hash, modelsByHash).isEmpty()) {
            throw new FootfallException(
                "The meta table lacks the model %s of the pipeline '%s'. Run its definitions file again."
                    .formatted(path, pipeline.name()));
          }
        });
    return ModelSource.stored(hashes, hash -> files.getOrDefault(hash, Optional.empty()));
  }

  private Result compile(Manifest manifest, ModelSource models) {
    try {
      Definitions definitions =
          DefinitionCompiler.compile(
              manifest.definitions(), "pipeline " + manifest.pipeline(), userCode, models);
      return new Result(manifest, definitions.continuing(manifest), null);
    } catch (FootfallException failure) {
      return new Result(manifest, null, failure);
    }
  }
}
