import {
  Agent,
  DocumentStore,
  embeddingModel,
  Injectable,
  LLMDescription,
  memoryDocuments,
  Module,
  Tool,
} from 'heddle';
import { mockEmbedder } from 'heddle/testing';

const PAGES = [
  { id: 'returns', text: 'You can return unopened yarn within 30 days. Dyed-to-order yarn cannot be returned.' },
  { id: 'shipping', text: 'Orders ship within two working days. Looms go by freight and take up to three weeks.' },
  { id: 'care', text: 'Wash wool by hand in cool water and dry it flat. Never wring silk.' },
];

@Injectable()
export class Handbook {
  constructor(private readonly documents: DocumentStore) {}

  async onModuleInit() {
    await this.documents.add(PAGES);
  }

  @Tool({ idempotent: true })
  @LLMDescription('Search the handbook of the shop')
  async search(@LLMDescription('What to look for') query: string) {
    const matches = await this.documents.search(query, { limit: 2 });
    return matches.map(({ id, text }) => ({ page: id, text }));
  }
}

@Agent({
  systemPrompt: 'Answer from the handbook alone, and name the page in brackets. If it has no answer, say so.',
  tools: [Handbook],
})
export class Librarian {}

/** With the model that HEDDLE_EMBEDDER names, such as `openai/text-embedding-3-small`, or else by shared words. */
function openDocuments() {
  const name = process.env.HEDDLE_EMBEDDER;
  return memoryDocuments({ embedder: name ? embeddingModel(name) : mockEmbedder() });
}

@Module({ providers: [{ provide: DocumentStore, useFactory: openDocuments }, Handbook], agents: [Librarian] })
export class AppModule {}
