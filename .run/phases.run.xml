<component name="ProjectRunConfigurationManager">
  <configuration default="false" name="Squall: this file, with the page of phases" type="NodeJSConfigurationType" path-to-js-file="bin.js" application-parameters="--igv &quot;$FilePath$&quot;" working-dir="$PROJECT_DIR$">
    <method v="2" />
  </configuration>
</component>
