<script setup>
import { ref, watchEffect } from "vue";

const props = defineProps(["id"]);
const recipe = ref();
watchEffect(async () => (recipe.value = await (await fetch(`/api/werken/${props.id}`)).json()));
</script>

<template>
  <article v-if="recipe">
    <h1>{{ recipe.title }}</h1>
    <img :src="`/beeld/${id}.png`" />
    <p>{{ recipe.story }}</p>
  </article>
  <RouterLink to="/">Terug</RouterLink>
</template>

<style scoped>
h1 {
  text-transform: uppercase;
}
</style>
