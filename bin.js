#!/usr/bin/env node
import '@squall/cli/bin';
