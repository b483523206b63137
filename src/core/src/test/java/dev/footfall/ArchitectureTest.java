package dev.footfall;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.NullMarked;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

class ArchitectureTest {
  private static final String JACKSON = "com.fasterxml.jackson..";
  private static final String HBASE = "org.apache.hadoop..";
  private static final String FLINK = "org.apache.flink..";
  private static final String KAFKA = "org.apache.kafka..";
  private static final String LOGGING = "org.slf4j..";
  private static final String COMMONS = "org.apache.commons..";

  /** Each package may use those before it, the JDK, and the libraries given with it. */
  private static final List<Layer> LAYERS =
      List.of(
          new Layer("dev.footfall", List.of()),
          layer("time"),
          layer("config"),
          layer("value"),
          layer("aggregate", "org.apache.datasketches.."),
          layer("feature"),
          layer("window"),
          layer("event", JACKSON, "com.univocity..", COMMONS),
          layer("scoring", "ai.onnxruntime..", COMMONS),
          layer("store", HBASE, JACKSON, LOGGING, COMMONS),
          layer("client", HBASE, JACKSON, COMMONS),
          layer("tabular", JACKSON, "com.univocity..", "org.apache.parquet..", COMMONS),
          layer(
              "pipeline",
              FLINK,
              KAFKA,
              HBASE,
              "org.apache.hbase.thirdparty..",
              JACKSON,
              LOGGING,
              COMMONS),
          layer("sql", FLINK, "org.apache.calcite..", "com.google.common.collect..", COMMONS),
          layer("history", FLINK, KAFKA, HBASE, JACKSON, LOGGING, COMMONS),
          layer("job", FLINK, KAFKA, JACKSON, LOGGING, COMMONS, "org.snakeyaml.."),
          layer("catalog", FLINK, LOGGING, COMMONS),
          layer("doctor", FLINK, KAFKA, "org.apache.zookeeper.."),
          layer("testing"),
          layer("traffic", JACKSON),
          layer(
              "server", FLINK, JACKSON, LOGGING, COMMONS, "org.eclipse.jetty..", "io.prometheus.."),
          layer("bench", FLINK, KAFKA, HBASE, JACKSON, COMMONS),
          layer("local", FLINK, KAFKA, HBASE, "org.apache.zookeeper..", JACKSON),
          layer("cli", FLINK, KAFKA, JACKSON, "picocli..", COMMONS));

  private static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .withImportOption(location -> isProduct(location.asURI().toString()))
          .importPackages("dev.footfall");

  record Layer(String name, List<String> libraries) {
    @Override
    public String toString() {
      return name;
    }
  }

  @ParameterizedTest
  @FieldSource("LAYERS")
  void usesOnlyEarlierPackagesAndItsOwnLibraries(Layer layer) {
    List<String> allowed = new ArrayList<>(List.of("java..", "javax..", "org.jspecify.."));
    allowed.addAll(layer.libraries());
    LAYERS.subList(0, LAYERS.indexOf(layer) + 1).forEach(earlier -> allowed.add(earlier.name()));

    classes()
        .that()
        .resideInAPackage(layer.name())
        .should()
        .onlyDependOnClassesThat(resideInAnyPackage(allowed.toArray(String[]::new)))
        .allowEmptyShould(true)
        .check(PRODUCT);
  }

  @Test
  void everyPackageHasItsPlaceInTheOrder() {
    classes()
        .should()
        .resideInAnyPackage(LAYERS.stream().map(Layer::name).toArray(String[]::new))
        .check(PRODUCT);
  }

  @Test
  void everyPackageIsCheckedForNulls() {
    assertThat(PRODUCT.stream().map(type -> type.getPackage()).distinct())
        .filteredOn(each -> !each.isAnnotatedWith(NullMarked.class))
        .isEmpty();
  }

  @Test
  void onlyTheEntryPointsTouchTheStandardStreams() {
    noClasses()
        .that()
        .haveNameNotMatching("dev\\.footfall\\.(cli\\.Main|job\\.FootfallJob)")
        .should()
        .accessField(System.class, "out")
        .orShould()
        .accessField(System.class, "err")
        .check(PRODUCT);
  }

  private static Layer layer(String name, String... libraries) {
    return new Layer("dev.footfall." + name + "..", List.of(libraries));
  }

  /** Whether a class file has its source under src/main, wherever the build put it. */
  private static boolean isProduct(String uri) {
    String type = uri.substring(uri.lastIndexOf("dev/footfall/")).replaceAll("[$.].*", "");
    return Files.exists(Path.of("src/main/java", type + ".java"));
  }
}
