package dev.footfall.serving;

import dev.footfall.FootfallException;
import dev.footfall.UnavailableException;
import dev.footfall.feature.Definitions;
import dev.footfall.schema.Manifest;
import dev.footfall.schema.ModelFile;
import dev.footfall.scoring.Sessions;
import dev.footfall.sql.DefinitionCompiler;
import dev.footfall.sql.ModelSource;
import dev.footfall.store.meta.StoredPipeline;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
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

  /** How long a replaced model stays open for the requests that are still using it. */
  static final Duration MODEL_GRACE = Duration.ofSeconds(30);

  private final Function<String, Optional<ModelFile>> modelsByHash;
  private final ClassLoader userCode;
  private final Map<String, Result> results = new ConcurrentHashMap<>();

  /** By hash, the {@link System#nanoTime} at which each open model was last known to be needed. */
  private final Map<String, Long> neededAt = new ConcurrentHashMap<>();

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
      long now = System.nanoTime();
      pipeline.manifest().models().values().forEach(hash -> neededAt.put(hash, now));
    }
    if (result.failure() != null) {
      throw result.failure();
    }
    return Objects.requireNonNull(result.definitions());
  }

  /**
   * Frees what these manifests do not need, and returns the hashes of the models that it closed.
   *
   * @param now a value of {@link System#nanoTime}
   */
  List<String> keepOnly(List<Manifest> needed, long now) {
    results.keySet().retainAll(needed.stream().map(Manifest::pipeline).toList());
    needed.forEach(
        manifest -> manifest.models().values().forEach(hash -> neededAt.replace(hash, now)));
    List<String> unused =
        neededAt.entrySet().stream()
            .filter(model -> now - model.getValue() > MODEL_GRACE.toNanos())
            .map(Map.Entry::getKey)
            .toList();
    unused.forEach(neededAt::remove);
    unused.forEach(Sessions::retire);
    return unused;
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
    } catch (UnavailableException outage) {
      throw outage;
    } catch (FootfallException failure) {
      return new Result(manifest, null, failure);
    } catch (LinkageError missing) {
      String message =
          "A function of the pipeline '%s' cannot be loaded (%s). Name its jars in FOOTFALL_JARS."
              .formatted(manifest.pipeline(), missing);
      return new Result(manifest, null, new FootfallException(message, missing));
    }
  }
}
