package dev.footfall.catalog;

import dev.footfall.sql.AdHocDefinitions;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.catalog.CatalogFunction;
import org.apache.flink.table.catalog.CatalogFunctionImpl;
import org.apache.flink.table.catalog.FunctionLanguage;
import org.apache.flink.table.resource.ResourceType;
import org.apache.flink.table.resource.ResourceUri;

/**
 * Holds the catalog's functions. These are the functions in the host pipeline's definitions file,
 * which are read-only here, and the functions that users have created in the catalog.
 */
record StoredFunctions(Host host) {
  private static final String CLASS = "class";
  private static final String LANGUAGE = "language";
  private static final String JARS = "jars";

  /** Returns all the functions, by their names in lower case. */
  Map<String, CatalogFunction> all() {
    Map<String, CatalogFunction> all = new TreeMap<>();
    if (host.isInstalled()) {
      host.catalog()
          .sqlFunctions()
          .all()
          .forEach((name, properties) -> all.put(name, read(properties)));
    }
    pipelineFunctions()
        .forEach((name, className) -> all.put(name, new CatalogFunctionImpl(className)));
    return all;
  }

  void put(String name, CatalogFunction function) {
    refusePipelineFunction(name);
    host.catalog()
        .sqlFunctions()
        .replace(
            name,
            Map.of(
                CLASS, function.getClassName(),
                LANGUAGE, function.getFunctionLanguage().name(),
                JARS,
                    function.getFunctionResources().stream()
                        .map(ResourceUri::getUri)
                        .collect(Collectors.joining("\n"))));
  }

  void remove(String name) {
    refusePipelineFunction(name);
    host.catalog().sqlFunctions().remove(name);
  }

  private void refusePipelineFunction(String name) {
    if (pipelineFunctions().containsKey(name)) {
      throw new ValidationException(
          "The function "
              + name
              + " belongs to the pipeline's file. Change it there, and upgrade.");
    }
  }

  private Map<String, String> pipelineFunctions() {
    return host.find()
        .map(pipeline -> new AdHocDefinitions(pipeline.definitions()).functions())
        .orElse(Map.of());
  }

  private static CatalogFunction read(Map<String, String> properties) {
    return new CatalogFunctionImpl(
        properties.getOrDefault(CLASS, ""),
        FunctionLanguage.valueOf(properties.getOrDefault(LANGUAGE, "")),
        properties
            .getOrDefault(JARS, "")
            .lines()
            .map(uri -> new ResourceUri(ResourceType.JAR, uri))
            .toList());
  }
}
