@NullMarked
package dev.footfall.file;

import org.jspecify.annotations.NullMarked;
