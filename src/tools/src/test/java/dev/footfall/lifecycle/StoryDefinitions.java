package dev.footfall.lifecycle;

import static java.util.stream.Collectors.joining;

import java.util.Collection;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;

/**
 * The content of a story's definitions file: how it parses records, and which features and views it
 * has.
 */
record StoryDefinitions(
    ParsingOptions parsing, Set<StoryFeature> features, boolean hasProductView) {
  static final List<StoryFeature> PRODUCT_FEATURES =
      List.of(StoryFeature.N, StoryFeature.SPEND_30D);

  private static final List<StoryFeature> OPTIONAL =
      List.copyOf(EnumSet.complementOf(EnumSet.of(StoryFeature.N, StoryFeature.FILLED)));

  static StoryDefinitions random(ParsingOptions parsing, SplittableRandom random) {
    Set<StoryFeature> features = EnumSet.of(StoryFeature.N);
    OPTIONAL.stream().filter(feature -> random.nextInt(3) > 0).forEach(features::add);
    return new StoryDefinitions(parsing, features, random.nextInt(4) == 0);
  }

  /** Returns definitions with different features, different parsing options, or both. */
  StoryDefinitions changed(SplittableRandom random) {
    return switch (random.nextInt(3)) {
      case 0 -> random(parsing, random);
      case 1 -> new StoryDefinitions(parsing.changed(random), features, hasProductView);
      default -> random(parsing.changed(random), random);
    };
  }

  StoryDefinitions with(StoryFeature feature) {
    Set<StoryFeature> more = EnumSet.copyOf(features);
    more.add(feature);
    return new StoryDefinitions(parsing, more, hasProductView);
  }

  void applyTo(Pipeline pipeline) {
    parsing.applyTo(pipeline);
    pipeline.features = list(features);
    pipeline.otherViews =
        hasProductView
            ? "CREATE VIEW %s AS SELECT user_id, product, %s FROM behavior GROUP BY user_id, product;"
                .formatted(productView(pipeline), list(PRODUCT_FEATURES))
            : "";
  }

  static String productView(Pipeline pipeline) {
    return pipeline.view + "_products";
  }

  private static String list(Collection<StoryFeature> features) {
    return features.stream().map(StoryFeature::definition).collect(joining(", "));
  }
}
