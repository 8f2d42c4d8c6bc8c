import { Type } from 'class-transformer';
import { ArrayNotEmpty, IsIn, IsInt, IsOptional, IsString, Matches, Min, ValidateNested } from 'class-validator';
import { Agent, AgentOf, LLMDescription, Module } from 'heddle';

export class Line {
  @IsString() item!: string;
  @IsInt() @Min(1) quantity!: number;
  @LLMDescription('The price of one, in cents') @IsInt() @Min(0) unitCents!: number;
}

export class Invoice {
  @IsString() supplier!: string;
  @IsIn(['EUR', 'GBP', 'USD']) currency!: string;
  @ArrayNotEmpty() @ValidateNested({ each: true }) @Type(() => Line) lines!: Line[];
  @LLMDescription('As YYYY-MM-DD') @IsOptional() @Matches(/^\d{4}-\d\d-\d\d$/) due?: string;

  totalCents() {
    return this.lines.reduce((total, line) => total + line.quantity * line.unitCents, 0);
  }
}

@Agent({ systemPrompt: 'Extract the invoice from the email. Leave out what it does not say.', output: Invoice })
export class InvoiceReader extends AgentOf<string, Invoice> {}

@Module({ agents: [InvoiceReader] })
export class AppModule {}
