@NullMarked
package dev.footfall.format;

import org.jspecify.annotations.NullMarked;
