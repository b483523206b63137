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

/**
 * Checks that dependencies between packages point only one way. A new package must be added to
 * {@link #MODULES}.
 */
class ArchitectureTest {
  private static final String JACKSON = "com.fasterxml.jackson..";
  private static final String HBASE = "org.apache.hadoop..";
  private static final String FLINK = "org.apache.flink..";
  private static final String AVRO = "org.apache.avro..";
  private static final String KAFKA = "org.apache.kafka..";
  private static final List<String> EVERYWHERE =
      List.of("java..", "javax..", "org.jspecify..", "org.slf4j..", "org.apache.commons..");

  /**
   * The map of the code: the Maven modules, and each module's packages from the lowest to the
   * highest. A package may use the packages listed before it in its module, any package of the
   * modules that its module lists, the libraries listed with the package, and those in {@link
   * #EVERYWHERE}.
   */
  private static final List<MavenModule> MODULES =
      List.of(
          new MavenModule(
              "model",
              List.of(),
              List.of(
                  layer(""),
                  layer("time"),
                  layer("config"),
                  layer("value", JACKSON),
                  layer("schema", "com.fasterxml.jackson.annotation.."),
                  layer("event"),
                  layer("event.text", JACKSON))),
          new MavenModule(
              "engine",
              List.of("model"),
              List.of(
                  layer("aggregate", "org.apache.datasketches.."),
                  layer("feature"),
                  layer("window.page"),
                  layer("window"),
                  layer("format.tree", JACKSON),
                  layer("format.registry", JACKSON),
                  layer("format.avro", JACKSON, AVRO),
                  layer("format.protobuf", "org.apache.hbase.thirdparty.com.google.protobuf.."),
                  layer("format", JACKSON),
                  layer("eval"))),
          new MavenModule(
              "client",
              List.of("model"),
              List.of(
                  layer("store.hbase", HBASE),
                  layer("store.meta", HBASE, JACKSON),
                  layer("store.event", HBASE, JACKSON),
                  layer("store.profile", JACKSON, HBASE),
                  layer("store.mirror", HBASE, "redis.clients.."),
                  layer("store", HBASE),
                  layer("client", JACKSON))),
          new MavenModule(
              "sql",
              List.of("model", "engine"),
              List.of(
                  layer("scoring", "ai.onnxruntime.."),
                  layer("scalar", FLINK),
                  layer(
                      "sql",
                      FLINK,
                      "org.apache.calcite..",
                      "org.codehaus..",
                      "com.google.common.collect.."),
                  layer("plugin", FLINK),
                  layer("testing"))),
          new MavenModule(
              "job",
              List.of("model", "engine", "client", "sql"),
              List.of(
                  layer(
                      "file",
                      JACKSON,
                      "com.univocity..",
                      "org.apache.parquet..",
                      AVRO,
                      "org.apache.flink.core.fs.."),
                  layer("mirror", HBASE, "redis.clients.."),
                  layer("writer", HBASE),
                  layer("admin", HBASE),
                  layer("mirror.admin", HBASE, "redis.clients.."),
                  layer("history", HBASE),
                  layer("erasure", HBASE, JACKSON),
                  layer("stats", JACKSON),
                  layer("pipeline.wire", FLINK),
                  layer("pipeline.topic", KAFKA, JACKSON),
                  layer("pipeline.source", FLINK, KAFKA),
                  layer("pipeline.runtime", FLINK, HBASE, JACKSON, "org.apache.hbase.thirdparty.."),
                  layer("pipeline.deadletter", FLINK, KAFKA, JACKSON),
                  layer("pipeline.fill", FLINK, JACKSON),
                  layer("pipeline.intake", FLINK),
                  layer("pipeline.state", FLINK),
                  layer("pipeline.row", FLINK, JACKSON),
                  layer("pipeline.join", FLINK),
                  layer("pipeline.user", FLINK),
                  layer("pipeline.view", FLINK),
                  layer("pipeline.sink", FLINK),
                  layer("pipeline", FLINK),
                  layer("serving", HBASE, JACKSON),
                  layer("serving.log", KAFKA, JACKSON),
                  layer("skew"),
                  layer("batch", JACKSON, FLINK),
                  layer("batch.load", FLINK, HBASE),
                  layer("batch.training", FLINK),
                  layer("batch.verify", FLINK, JACKSON),
                  layer("cluster", FLINK, JACKSON),
                  layer("startup", KAFKA),
                  layer("job", FLINK, "org.snakeyaml.."),
                  layer("lifecycle", FLINK),
                  layer("catalog", FLINK, HBASE))),
          new MavenModule(
              "tools",
              List.of("model", "engine", "client", "sql", "job"),
              List.of(
                  layer("doctor", FLINK, KAFKA, "org.apache.zookeeper..", "redis.clients.."),
                  layer("init", KAFKA, JACKSON),
                  layer("traffic"),
                  layer("feast", JACKSON),
                  layer(
                      "server",
                      FLINK,
                      JACKSON,
                      "org.eclipse.jetty..",
                      "io.prometheus..",
                      "org.bouncycastle.."),
                  layer("sqlclient", FLINK),
                  layer("local", FLINK, KAFKA, HBASE, JACKSON, "org.apache.zookeeper.."),
                  layer("bench.baseline", FLINK, KAFKA, HBASE, JACKSON),
                  layer(
                      "bench",
                      FLINK,
                      KAFKA,
                      HBASE,
                      JACKSON,
                      "redis.clients..",
                      "com.sun.management.."),
                  layer("cli", FLINK, JACKSON, "picocli.."))));

  private static final List<Layer> LAYERS =
      MODULES.stream().flatMap(module -> module.layers().stream()).toList();

  private static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .withImportOption(location -> isProduct(location.asURI().toString()))
          .importPackages("dev.footfall");

  record MavenModule(String name, List<String> uses, List<Layer> layers) {
    boolean hasSource(String type) {
      return Files.exists(Path.of("..", name, "src/main/java", type.replace('.', '/') + ".java"));
    }
  }

  record Layer(String name, List<String> libraries) {
    MavenModule module() {
      return MODULES.stream()
          .filter(module -> module.layers().contains(this))
          .findAny()
          .orElseThrow();
    }

    boolean mayUse(Layer other) {
      return module().equals(other.module())
          ? LAYERS.indexOf(other) <= LAYERS.indexOf(this)
          : module().uses().contains(other.module().name());
    }

    @Override
    public String toString() {
      return name;
    }
  }

  @ParameterizedTest
  @FieldSource("LAYERS")
  void usesOnlyEarlierPackagesAndItsOwnLibraries(Layer layer) {
    List<String> allowed = new ArrayList<>(EVERYWHERE);
    allowed.addAll(layer.libraries());
    LAYERS.stream().filter(layer::mayUse).forEach(other -> allowed.add(other.name()));

    classes()
        .that()
        .resideInAPackage(layer.name())
        .should()
        .onlyDependOnClassesThat(resideInAnyPackage(allowed.toArray(String[]::new)))
        .check(PRODUCT);
  }

  @ParameterizedTest
  @FieldSource("LAYERS")
  void hasAllItsClassesInItsModule(Layer layer) {
    assertThat(PRODUCT.stream().filter(type -> type.getPackageName().equals(layer.name())))
        .map(type -> type.getName().replaceAll("[$].*", ""))
        .isNotEmpty()
        .allMatch(layer.module()::hasSource);
  }

  @Test
  void everyPackageIsOnTheMap() {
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
    return new Layer(name.isEmpty() ? "dev.footfall" : "dev.footfall." + name, List.of(libraries));
  }

  /** Whether a class file has its source under src/main, wherever the build put it. */
  private static boolean isProduct(String uri) {
    String type = uri.substring(uri.lastIndexOf("dev/footfall/")).replaceAll("[$.].*", "");
    return MODULES.stream().anyMatch(module -> module.hasSource(type));
  }
}
