@NullMarked
package dev.footfall.schema;

import org.jspecify.annotations.NullMarked;
